#pragma once

namespace layerscope::gui {

class Workbench;

/// Has the C library return what replaced plans and finished jobs have freed. Left alone, glibc keeps it in one heap
/// for each thread, and a day's work ends at several times the memory that is in use.
void return_free_memory_after_changes(Workbench& workbench);

}  // namespace layerscope::gui
