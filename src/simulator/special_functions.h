// Functions that CUDA's maths library has and C's does not, each right to a few units in the last
// place.
#ifndef SRC_SIMULATOR_SPECIAL_FUNCTIONS_H
#define SRC_SIMULATOR_SPECIAL_FUNCTIONS_H

double be_sinpi(double x); // sin(pi x)
double be_cospi(double x);
double be_erfcx(double x); // exp(x^2) erfc(x)
double be_erfinv(double y);
double be_erfcinv(double y);
double be_normcdf(double x); // the standard normal distribution function
double be_normcdfinv(double p);
double be_cyl_bessel_i0(double x); // modified Bessel functions of the first kind
double be_cyl_bessel_i1(double x);

#endif
