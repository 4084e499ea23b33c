#include "src/simulator/special_functions.h"

#include <float.h>
#include <math.h>

#define ROOT_PI 1.77245385090551602730
#define ROOT_HALF_REST (-4.8336466567264565186e-17) // the root of a half, less M_SQRT1_2

// x less a whole number of half turns is exact, where pi times a large x would not be.
static double sine_after(double x, int quarter_turns)
{
    int quarters = 0;
    double angle = M_PI * remquo(x, 0.5, &quarters);
    quarters += quarter_turns;
    double size = quarters & 1 ? cos(angle) : sin(angle);
    return quarters & 2 ? -size : size;
}

double be_sinpi(double x)
{
    double y = sine_after(x, 0);
    return y == 0 ? copysign(0, x) : y;
}

double be_cospi(double x)
{
    double y = sine_after(x, 1);
    return y == 0 ? 0 : y;
}

double be_erfcx(double x)
{
    if (x < -27)
        return INFINITY;
    if (x < 25) { // exp() magnifies the rounding of x^2, so that is put back
        double square = x * x;
        return exp(square) * (1 + fma(x, x, -square)) * erfc(x);
    }
    double sum = 1; // erfc(x) is about to underflow, and its asymptotic series takes over
    for (int k = 8; k >= 1; k--)
        sum = 1 - sum * (k - 0.5) / x / x;
    return sum / ROOT_PI / x;
}

// Newton's method on erf(x) = y, for |y| <= 0.5.
static double invert_centre(double y)
{
    double x = y * ROOT_PI / 2;
    for (int step = 0; step < 5; step++)
        x -= (erf(x) - y) * exp(x * x) * ROOT_PI / 2;
    return x;
}

// Newton's method on log erfc(x) = log y, for y <= 0.5. Logarithms keep the tiniest y in range.
static double invert_tail(double y)
{
    if (y == 0)
        return INFINITY;
    double x = sqrt(-log(y));
    for (int step = 0; step < 7; step++) {
        double scaled = be_erfcx(x);
        x += (log(scaled) - x * x - log(y)) * scaled * ROOT_PI / 2;
    }
    return x;
}

double be_erfinv(double y)
{
    if (y == 0)
        return y;
    return fabs(y) <= 0.5 ? invert_centre(y) : copysign(invert_tail(1 - fabs(y)), y);
}

double be_erfcinv(double y)
{
    if (y > 1.5)
        return -invert_tail(2 - y);
    return y < 0.5 ? invert_tail(y) : invert_centre(1 - y);
}

double be_normcdf(double x)
{
    double z = -x * M_SQRT1_2;
    if (z < 1 || isinf(z))
        return erfc(z) / 2;
    // Far out, erfc() magnifies the rounding of z, so that is put back.
    double rest = fma(-x, M_SQRT1_2, -z) - x * ROOT_HALF_REST;
    return (erfc(z) - rest * 2 / ROOT_PI * exp(-z * z)) / 2;
}

double be_normcdfinv(double p)
{
    return 0 - M_SQRT2 * be_erfcinv(2 * p);
}

// The power series has only positive terms, so it loses nothing to cancellation.
static double bessel_series(int order, double x)
{
    long double term = order ? x / 2.0L : 1;
    long double sum = term;
    for (int k = 1; term > sum * DBL_EPSILON / 16; k++) {
        term = term / (k * (k + order)) * x * x / 4;
        sum += term;
    }
    return (double)sum;
}

double be_cyl_bessel_i0(double x)
{
    if (isnan(x))
        return x;
    return fabs(x) > 720 ? INFINITY : bessel_series(0, fabs(x));
}

double be_cyl_bessel_i1(double x)
{
    return copysign(fabs(x) > 720 ? INFINITY : bessel_series(1, fabs(x)), x);
}
