__global__ void gather_row(float *du, const float *coef, const int *index, const float *u, int n)
{
    __shared__ float sums[32];
    int lane = threadIdx.x;
    int terms = 4 * n;
    int row = blockIdx.x * terms;
    float sum = 0;
    // In each step the 32 threads read 32 neighbouring coefficients, and 32 neighbouring indices.
    for (int t = lane; t < terms; t += 32)
        sum += coef[row + t] * u[index[row + t]] * u[t / 4];
    sums[lane] = sum;
    for (int width = 16; width > 0; width /= 2) {
        __syncthreads();
        if (lane < width)
            sums[lane] += sums[lane + width];
    }
    if (lane == 0)
        du[blockIdx.x] = sums[0];
}
