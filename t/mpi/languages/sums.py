"""sums.py DIR: an mpi4py program in the manner of ../steps.h. Python finalizes MPI as it exits."""
import os
import sys
import time
from array import array

from mpi4py import MPI

folder, world = sys.argv[1], MPI.COMM_WORLD
applied = []


def add(theirs, ours, datatype):
    theirs, ours = memoryview(theirs).cast("B").cast("i"), memoryview(ours).cast("B").cast("i")
    for i, value in enumerate(theirs):
        ours[i] += value
    applied.append(len(ours))


op, last, steps, stop = MPI.Op.Create(add, commute=True), None, 0, False
while not stop:
    sums = array("i", [0] * 1024)
    applied.clear()
    world.Allreduce(array("i", range(1024)), sums, op)
    assert list(sums) == [i * world.size for i in range(1024)]
    seen = f"{len(applied)}x{sum(applied)}"
    if seen != last:
        with open(f"{folder}/seen.{world.rank}", "a") as file:
            print("world allreduce", seen, file=file)
    last, steps = seen, steps + 1
    stop = world.bcast(os.path.exists(f"{folder}/stop"))
    time.sleep(0.001)

ranks = world.gather({"rank": world.rank})
if world.rank == 0:
    print(ranks, MPI.Query_thread())
    with open(f"{folder}/steps", "w") as file:
        print(steps, file=file)
