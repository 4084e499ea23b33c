// Lab 15: a large nonlinear system of ODEs. Does the gather hurt, will the copies eat the gain, and
// when does sparse storage pay? The system is in system.h, and one right-hand side in stages.c.
#include "labs/15_gather/conclude.h"
#include "labs/15_gather/footprint.h"
#include "labs/15_gather/integrate.h"
#include "labs/15_gather/stages.h"

const be_lab lab15 = {
    .name = "lab15",
    .title = "A large nonlinear ODE system",
    .stages = BE_STAGES(&gather_temporaries, &gather_four_pass, &gather_fused, &gather_sparse,
                        &gather_device_four_pass, &gather_device_fused, &gather_device_sparse,
                        &gather_device_stored, &gather_cusparse, &gather_local_fused,
                        &gather_local_device_fused, &integrate_host, &integrate_resident,
                        &integrate_copied, &integrate_streamed),
    .flags = gather_flags,
    .check_flags = gather_check_flags,
    .introduce = gather_print_footprint,
    .conclude = gather_conclude,
    .conclude_sweep = gather_judge_folklore,
};
