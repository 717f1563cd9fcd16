// The installed interface, as far as the minimal build has it.
#include <layerscope/layerscope.h>

#include <cmath>
#include <iostream>

int main() try {
  layerscope::Builder builder;
  builder.input("x", {1, 1, 2, 2})
      .precision("int8")
      .conv("sum", {.weights = {{2, 1, 2, 2}, {1, 1, 1, 1, 1, -1, 1, -1}}, .bias = {{2}, {0.5F, 0}}});
  layerscope::Network network(builder);
  const layerscope::Tensor x{{1, 1, 2, 2}, {1, 2, 3, 4}};
  network.calibrate_on({x});
  const std::vector<float> y = network.run(x).values;
  std::cout << y[0] << ' ' << y[1] << " by " << network.steps().back().kernel << '\n';
  return std::abs(y[0] - 10.5F) < 0.1F && std::abs(y[1] + 2) < 0.1F ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
