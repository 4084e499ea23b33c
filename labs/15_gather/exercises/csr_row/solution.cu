__global__ void csr_row(float *du, const int *starts, const int *columns, const float *values,
                        const float *u, const float *c)
{
    __shared__ float sums[32];
    int row = blockIdx.x, lane = threadIdx.x;
    int start = starts[row], end = starts[row + 1];
    // Each thread tests its own entry. An empty row adds nothing, but must still write c.
    float sum = 0;
    for (int entry = start + lane; entry < end; entry += 32)
        sum += values[entry] * u[columns[entry]];
    sums[lane] = sum;
    for (int width = 16; width > 0; width /= 2) {
        __syncthreads();
        if (lane < width)
            sums[lane] += sums[lane + width];
    }
    if (lane == 0)
        du[row] = sums[0] + c[row];
}
