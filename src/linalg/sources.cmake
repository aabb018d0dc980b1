trilume_sources(trilume
  matmul.cpp
  matmul_kernels.h
  product_cpu.cpp
  product_cuda.cu
  split_product_cuda.cu
)
