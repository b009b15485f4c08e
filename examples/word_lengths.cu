// Counts the words of each length in standard input, with a template kernel, a lambda and managed memory.
// Run it: warpsmith run examples/word_lengths.cu < README.md
#include <iomanip>
#include <iostream>
#include <iterator>
#include <string>

constexpr int LONGEST = 12;
__managed__ int counts[LONGEST + 1];

template <class Function> __global__ void for_each(int count, Function function) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) function(i);
}

__device__ bool is_letter(char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }

int main() {
  std::string input = " " + std::string(std::istreambuf_iterator<char>(std::cin), {});
  char *text;
  cudaMalloc(&text, input.size() + 1);
  cudaMemcpy(text, input.c_str(), input.size() + 1, cudaMemcpyHostToDevice);

  for_each<<<32, 128>>>(input.size(), [=] __device__(int i) {
    if (!is_letter(text[i]) || is_letter(text[i - 1])) return;
    int length = 1;
    while (length < LONGEST && is_letter(text[i + length])) length++;
    atomicAdd(&counts[length], 1);
  });
  if (cudaError_t error = cudaDeviceSynchronize()) {
    std::cerr << "CUDA: " << cudaGetErrorString(error) << '\n';
    return 1;
  }

  for (int length = 1; length <= LONGEST; length++)
    if (counts[length])
      std::cout << std::setw(2) << length << (length == LONGEST ? "+" : " ") << ' ' << counts[length] << '\n';
}
