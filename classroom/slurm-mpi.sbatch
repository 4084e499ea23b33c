#!/bin/bash
# Usage: sbatch [--nodes N] classroom/slurm-mpi.sbatch [FLAG...]    from the folder that holds lab16
# Runs lab 16 over the job's nodes, a rank for each GPU, into results/slurm-JOBID/. It builds and
# installs nothing. Keep --ntasks-per-node equal to the GPUs in --gres.
#SBATCH --job-name=breakeven-mpi
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --gres=gpu:2
#SBATCH --cpus-per-task=1
#SBATCH --mem=16G
#SBATCH --time=00:10:00
#SBATCH --output=breakeven-%j.log
set -o pipefail

refuse() {
    echo "slurm-mpi.sbatch: $1" >&2
    exit 2
}

# Outside a job this would be the login node, which everyone shares.
[ -n "$SLURM_JOB_ID" ] || refuse 'this is not a Slurm job: run sbatch classroom/slurm-mpi.sbatch'

# Load the modules that lab16 was built with here: module load cuda openmpi

# Slurm runs a copy of this script, so the lab is found from the job's folder, not from $0.
programs=${BREAKEVEN_BIN:-.}
folder=results/slurm-$SLURM_JOB_ID
threads=${SLURM_CPUS_PER_TASK:-1}
export OMP_NUM_THREADS=$threads

for flag in "$@"; do
    case ${flag%%=*} in
    --threads | --device | --json) refuse "the job sets ${flag%%=*} itself" ;;
    esac
done
[ -x "$programs/lab16" ] || refuse "lab16 is not built in $programs: first run make lab16 SETUP=no"
[ -f "$programs/breakeven-mpi.so" ] ||
    refuse 'lab16 was built without MPI: load its module, then run make lab16 SETUP=no'

mkdir -p "$folder" || exit 1
export BREAKEVEN_CACHE=${BREAKEVEN_CACHE:-$PWD/$folder/cache}

# Some versions of srun do not inherit --cpus-per-task. If yours does not start MPI programs by
# default, submit with SLURM_MPI_TYPE=pmix, or another type from `srun --mpi=list`.
if ! srun --cpus-per-task="$threads" --kill-on-bad-exit=1 "$programs/lab16" --device cuda \
    --threads "$threads" --json "$folder/lab16.json" "$@" | tee "$folder/lab16.txt"; then
    echo 'Failed: lab16.' >&2
    exit 1
fi
echo "The results are in $folder/."
