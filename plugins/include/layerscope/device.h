/* What a plugin adds to plugin.h if its kernels run on devices that have memory of their own, such as GPUs.
 *
 * `accept`, `prepare` and `release` work as for any plugin, for the device that ls_problem names; `run` is never
 * called. Instead the engine opens a queue, which owns one block of the device's memory, records kernels and copies in
 * it, and runs stretches of those commands again and again. Tensors have the same formats and layouts as in the host's
 * memory. One thread at a time uses a queue, but queues share kernels, and a kernel outlives its queues. */
#ifndef LAYERSCOPE_DEVICE_H
#define LAYERSCOPE_DEVICE_H

#include <layerscope/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  const char* name;
  const char* driver; /* with its version */
} ls_device_info;

typedef enum { LS_UPLOAD, LS_DOWNLOAD } ls_direction;

typedef struct ls_queue ls_queue;

/* A function that fails returns 0 or null. */
struct ls_devices {
  /* Why the calling thread's last call failed; that includes `prepare`. */
  const char* (*failure)(void);
  /* Starts the drivers if it has to, which the engine asks for only when a device is wanted. Returns how many devices
   * there are, the likely fastest first, and points `list` at them for good. The plugin may keep files, such as
   * compiled programs, in `cache_folder` (UTF-8), which need not exist yet. */
  int32_t (*start)(const char* cache_folder, const ls_device_info** list);

  ls_queue* (*open)(int32_t device, int64_t bytes);
  void (*close)(ls_queue* queue);
  /* Both record one command. Offsets count bytes of the queue's memory and are multiples of LS_ALIGNMENT.
   * `tensor_offsets` is as ls_buffers' `tensors`, with -1 for null. */
  int32_t (*add_kernel)(ls_queue* queue, const ls_kernel* kernel, const int64_t* tensor_offsets,
                        int64_t shared_scratch_offset);
  int32_t (*add_copy)(ls_queue* queue, ls_direction direction, int64_t offset, void* host, int64_t bytes);
  /* Runs `count` commands in order, from number `first` on, and waits for them. Each one's milliseconds are from the
   * device's clock and start where those of the one before end. */
  int32_t (*run)(ls_queue* queue, int32_t first, int32_t count, double* milliseconds);
};

#ifdef __cplusplus
}
#endif

#endif
