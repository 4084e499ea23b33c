// The library from C++, where the macros be_launch() and BE_WITH give way to plain arrays. It
// solves Kepler's equation, checks the answer with an array expression, and doubles it in a kernel.
//
//     c++ from_cpp.cc $(pkg-config --cflags --libs breakeven) -o from_cpp && ./from_cpp [DEVICE]
#include <breakeven/array.h>
#include <breakeven/device.h>
#include <breakeven/kepler.h>

#include <cstdio>
#include <memory>
#include <vector>

static const char kernel[] = "__global__ void twice(float *y, size_t n)\n"
                             "{\n"
                             "    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;\n"
                             "    if (i < n)\n"
                             "        y[i] *= 2;\n"
                             "}\n";

static int fail(const be_error *error)
{
    std::fprintf(stderr, "from_cpp: %s\n", error->message);
    return error->status == BE_BAD_INPUT ? 2 : 1;
}

static int print_mean_anomalies(const std::vector<double> &E, double eccentricity)
{
    be_error error{};
    const std::unique_ptr<be_place, void (*)(be_place *)> host(be_place_open("host", &error),
                                                               be_place_close);
    if (!host)
        return fail(&error);
    const be_array *angles = be_array_from(host.get(), BE_F64, be_1d(E.size()), E.data());
    const be_binding names[] = {{"E", angles, 0}, {"e", nullptr, eccentricity}, {}};
    std::printf("E - e sin E: ");
    be_array_print(host.get(), stdout, be_array_map(host.get(), "E - e * sin(E)", names));
    return be_place_error(host.get()) ? fail(be_place_error(host.get())) : 0;
}

static int print_doubled(const char *device, std::vector<float> y)
{
    be_error error{};
    const std::unique_ptr<be_device, void (*)(be_device *)> gpu(be_device_open(device, &error),
                                                                be_device_close);
    if (!gpu)
        return error.status == BE_OK ? 0 : fail(&error);
    be_add_kernels(gpu.get(), "twice.cu", kernel);
    be_buffer *buffer = be_allocate(gpu.get(), BE_F32, y.size());
    be_upload(gpu.get(), buffer, y.data());

    be_argument arguments[2]{};
    arguments[0].is_buffer = true;
    arguments[0].as.buffer = buffer;
    arguments[1].type = BE_U64;
    arguments[1].as.natural = y.size();
    be_launch_with(gpu.get(), "twice", be_cover(y.size(), 64), 2, arguments);

    be_download(gpu.get(), y.data(), buffer);
    if (be_device_error(gpu.get()))
        return fail(be_device_error(gpu.get()));
    std::printf("2 E, from the device: %.4f %.4f %.4f\n", y[0], y[1], y[2]);
    return 0;
}

int main(int argc, char **argv)
{
    const std::vector<double> M = {0.5, 1, 2};
    const std::vector<double> e(M.size(), 0.5);
    std::vector<double> E(M.size());
    std::vector<double> nu(M.size());
    be_kepler(E.data(), nu.data(), M.data(), e.data(), M.size());
    const int status = print_mean_anomalies(E, e[0]);
    return status ? status : print_doubled(argc > 1 ? argv[1] : "auto", {E.begin(), E.end()});
}
