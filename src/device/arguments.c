// Checks a launch's arguments against the kernel's parameters. The drivers do not: they copy
// bytes, so an int given for a size_t reads four bytes of whatever lies beside it.
#include "src/device/state.h"

#include <inttypes.h>
#include <string.h>

static be_type type_of(const be_argument *argument)
{
    return argument->is_buffer ? be_buffer_type(argument->as.buffer) : argument->type;
}

// Buffers decide before numbers, so that a literal 0.5 can go with arrays of floats.
static be_type deduce_real(const be_signature *signature, const be_argument *arguments)
{
    int deciding = -1;
    for (int i = 0; i < signature->parameter_count; i++) {
        const be_parameter *parameter = &signature->parameters[i];
        if (parameter->is_real && (deciding < 0 || parameter->is_pointer)) {
            deciding = i;
            if (parameter->is_pointer)
                break;
        }
    }
    return deciding >= 0 && type_of(&arguments[deciding]) == BE_F64 ? BE_F64 : BE_F32;
}

static bool differ_at_most_in_sign(be_type a, be_type b)
{
    return be_type_size(a) == be_type_size(b) && be_type_is_float(a) == be_type_is_float(b);
}

static bool matches(const be_parameter *parameter, be_type wanted, const be_argument *argument)
{
    if (parameter->is_pointer != argument->is_buffer)
        return false;
    if (parameter->is_opaque)
        return true;
    if (parameter->is_real && !parameter->is_pointer)
        return be_type_is_float(argument->type);
    return differ_at_most_in_sign(wanted, type_of(argument));
}

static bool fail_mismatch(const be_parameter *parameter, be_type wanted,
                          const be_argument *argument, be_error *why)
{
    const char *given = argument->is_buffer ? "a buffer of" : "a number of type";
    if (parameter->is_opaque)
        return be_fail(why, BE_BAD_INPUT, "it takes a buffer, but got %s %s", given,
                       be_type_name(type_of(argument)));
    return be_fail(why, BE_BAD_INPUT, "it takes %s %s, but got %s %s",
                   parameter->is_pointer ? "a buffer of" : "a number of type", be_type_name(wanted),
                   given, be_type_name(type_of(argument)));
}

static bool check_integer(be_type wanted, const be_argument *argument, be_error *why)
{
    size_t spare_bits = 64 - 8 * be_type_size(wanted);
    uint64_t most = UINT64_MAX >> (spare_bits + be_type_is_signed(wanted));
    int64_t least = be_type_is_signed(wanted) ? -(int64_t)most - 1 : 0;
    bool is_negative = be_type_is_signed(argument->type) && argument->as.integer < 0;
    if (is_negative ? argument->as.integer >= least : argument->as.natural <= most)
        return true;
    return be_fail(why, BE_BAD_INPUT, "%s cannot hold the %s value %s%" PRIu64,
                   be_type_name(wanted), be_type_name(argument->type), is_negative ? "-" : "",
                   is_negative ? 0 - argument->as.natural : argument->as.natural);
}

static void store_number(be_type type, const be_argument *argument, be_raw_argument *raw)
{
    union {
        float f32;
        double f64;
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } value = {.u64 = 0};
    raw->size = be_type_size(type);
    if (type == BE_F32)
        value.f32 = (float)argument->as.real;
    else if (type == BE_F64)
        value.f64 = argument->as.real;
    else if (raw->size == 1)
        value.u8 = (uint8_t)argument->as.natural;
    else if (raw->size == 2)
        value.u16 = (uint16_t)argument->as.natural;
    else if (raw->size == 4)
        value.u32 = (uint32_t)argument->as.natural;
    else
        value.u64 = argument->as.natural;
    memcpy(raw->bytes, &value, sizeof value);
}

static bool convert(be_device *gpu, const be_parameter *parameter, be_type real,
                    const be_argument *argument, be_raw_argument *raw, be_error *why)
{
    be_type wanted = parameter->is_real ? real : parameter->type;
    if (argument->is_buffer && !argument->as.buffer)
        return be_fail(why, BE_BAD_INPUT, "the buffer is NULL");
    if (argument->is_buffer && argument->as.buffer->owner != gpu)
        return be_fail(why, BE_BAD_INPUT, "the buffer belongs to another device");
    if (!matches(parameter, wanted, argument))
        return fail_mismatch(parameter, wanted, argument, why);

    *raw = (be_raw_argument){.is_buffer = argument->is_buffer};
    if (argument->is_buffer) {
        raw->name = parameter->name[0] ? parameter->name : NULL;
        if (!parameter->is_opaque)
            raw->element_bytes = be_type_size(wanted) * (parameter->lanes ? parameter->lanes : 1);
        return be_kernel_memory(gpu, argument->as.buffer, &raw->memory, why);
    }
    if (!be_type_is_float(wanted) && !check_integer(wanted, argument, why))
        return false;
    store_number(wanted, argument, raw);
    return true;
}

// Puts the kernel and parameter in front of the device's error.
static bool blame_parameter(be_device *gpu, const be_signature *signature, int index)
{
    const be_parameter *parameter = &signature->parameters[index];
    be_error why = gpu->error;
    gpu->error.status = BE_OK;
    return be_fail(&gpu->error, why.status, "kernel %s, parameter %d '%s' (%s): %s",
                   signature->name, index + 1, parameter->name, parameter->spelling, why.message);
}

bool be_convert_arguments(be_device *gpu, const be_signature *signature, int count,
                          const be_argument *arguments, be_raw_argument *raw, be_type *real)
{
    if (count != signature->parameter_count)
        return be_fail(&gpu->error, BE_BAD_INPUT, "kernel %s takes %d argument%s, but got %d",
                       signature->name, signature->parameter_count,
                       signature->parameter_count == 1 ? "" : "s", count);
    if (count > 0 && !arguments)
        return be_fail(&gpu->error, BE_BAD_INPUT, "kernel %s: the list of arguments is NULL",
                       signature->name);
    *real = deduce_real(signature, arguments);
    for (int i = 0; i < count; i++)
        if (!convert(gpu, &signature->parameters[i], *real, &arguments[i], &raw[i], &gpu->error))
            return blame_parameter(gpu, signature, i);
    return true;
}

be_argument be_buffer_argument(const be_buffer *buffer)
{
    return (be_argument){.is_buffer = true, .as.buffer = buffer};
}

be_argument be_natural_argument(be_type type, uint64_t value)
{
    return (be_argument){.type = type, .as.natural = value};
}
