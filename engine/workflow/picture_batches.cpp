#include "engine/workflow/picture_batches.h"

#include <algorithm>

#include "engine/platform/parallel.h"
#include "engine/vision/image_file.h"
#include "engine/vision/preprocess.h"
#include "engine/workflow/samples.h"

namespace layerscope {
namespace {

constexpr size_t kPicturesAhead = 32;

struct ReadPicture {
  std::vector<float> values;
  std::string refusal;
};

void read_pictures(std::span<const std::filesystem::path> paths, const Preprocessing& preprocessing,
                   const ImageInput& input, int threads, std::span<ReadPicture> pictures) {
  in_parallel(paths.size(), threads, [&](size_t index) {
    pictures[index].refusal.clear();
    try {
      preprocess(read_image(paths[index]), preprocessing, input, pictures[index].values);
    } catch (const Error& error) {
      pictures[index].refusal = error.what();
    }
  });
}

}  // namespace

void for_each_picture_batch(const Model& model, std::span<const std::filesystem::path> paths, int threads,
                            const std::function<void(const PictureBatch&)>& visit,
                            const std::function<void(const std::string&)>& skip, const Progress& progress) {
  const ImageInput input = require_picture_input(model);
  const size_t picture_size = static_cast<size_t>(input.channels) * input.height * input.width;
  std::vector<ReadPicture> pictures(std::min(kPicturesAhead, paths.size()), {std::vector<float>(picture_size), {}});
  std::vector<float> tensor(input.batch * picture_size);
  std::vector<size_t> files;

  for (size_t index = 0; index < paths.size(); ++index) {
    progress("Classifying", index, paths.size());
    if (index % kPicturesAhead == 0) {
      read_pictures(paths.subspan(index, std::min(kPicturesAhead, paths.size() - index)), model.preprocessing, input,
                    threads, pictures);
    }
    const ReadPicture& picture = pictures[index % kPicturesAhead];
    if (!picture.refusal.empty()) {
      skip(picture.refusal);
      continue;
    }
    std::ranges::copy(picture.values, tensor.begin() + files.size() * picture_size);
    files.push_back(index);
    if (files.size() == input.batch) {
      visit({tensor, files});
      files.clear();
    }
  }
  if (!files.empty()) visit({tensor, files});
}

}  // namespace layerscope
