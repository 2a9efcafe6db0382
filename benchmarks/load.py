"""What a class costs a server, on loopback: the figures of docs/deployment.md, in under four minutes.

`python -m benchmarks.load STUDENTS...` tries only those classes, and `--soak` runs for twenty minutes.
"""

import argparse
import asyncio
import math
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from benchmarks import visitors
from benchmarks.students import SEEDS, Page, Student, Tally
from benchmarks.timing import milliseconds, print_table
from itlviz.web.jobs import PATIENCE_SECONDS
from tests.browser.driver import Lab, chromium
from tests.deployment.services import Server, missing_for_cluster, running_cluster

SETTLING_SECONDS, SECONDS = 2.5, 7
# A class holds if nobody's playback falls below this share of full speed or stands still for this long.
LEAST_SPEED, LONGEST_STALL, MOST_TIMES_IDLE = 0.95, 0.25, 5
CLASS, GOAL, CROWD, COURSE = 30, 100, 300, 1000
COLUMNS = ["95th percentile", "× idle", "Slider, 95th", "Slowest playback", "Longest stall", "Busy", "Errors"]


@dataclass
class Lecture:
    size: int
    tallies: list[Tally]
    errors: int
    cores: float
    seconds: float

    def percentile(self, of="seconds"):
        return np.percentile(
            [each for tally in self.tallies for each in getattr(tally, of)] or [math.nan], 95
        )

    def per_student(self, of):
        return sum(getattr(tally, of) for tally in self.tallies) / self.size / self.seconds

    @property
    def busy(self):
        return sum((tally.statuses for tally in self.tallies), Counter())[503]

    @property
    def speed(self):
        return min(tally.steps_played / (tally.steps_due or 1) for tally in self.tallies)

    @property
    def stall(self):
        return max(tally.longest_stall for tally in self.tallies)

    def holds(self, idle):
        smooth = self.speed >= LEAST_SPEED and self.stall <= LONGEST_STALL
        return (
            smooth
            and not self.busy + self.errors
            and self.percentile() <= MOST_TIMES_IDLE * idle.percentile()
        )

    def cells(self, idle):
        return [
            f"{milliseconds(self.percentile())} ms",
            f"{self.percentile() / idle.percentile():.1f}",
            f"{milliseconds(self.percentile('slider_seconds'))} ms",
            f"{self.speed:.0%}",
            f"{1000 * self.stall:,.0f} ms",
            self.busy,
            self.errors,
        ]


def lecture(server, size, visitor=None, seconds=SECONDS):
    certificate = server.nginx.certificate if hasattr(server, "nginx") else None

    async def hold():
        students = [Student(server.address, certificate) for _ in range(size)]
        tasks = [asyncio.create_task(student.attend()) for student in students]
        await asyncio.sleep(SETTLING_SECONDS)
        guest = Page(server.address, certificate)
        tasks += [asyncio.create_task(visitor(guest))] if visitor else []
        for student in students:
            student.tally = Tally()
        cpu = server.cpu_seconds
        await asyncio.sleep(seconds)
        cores = (server.cpu_seconds - cpu) / seconds
        errors = await visitors.send_home(tasks, [*students, guest])
        return Lecture(size, [student.tally for student in students], errors, cores, seconds)

    return asyncio.run(hold())


def classes(server, title, sizes=None):
    """Prints a row for each size tried, and returns the idle server and the largest class that holds."""
    lecture(server, 4, seconds=0.1)  # Loads what the first requests need.
    idle = lecture(server, 1, seconds=SECONDS + 3)
    tried = {}

    def search():
        yield CLASS
        yield GOAL
        low, high = (CLASS, GOAL) if tried[CLASS].holds(idle) else (0, CLASS)
        low, high = (GOAL, 2 * GOAL) if tried[GOAL].holds(idle) else (low, high)
        for _ in range(3):
            if (middle := 10 * ((low + high) // 20)) > low:
                yield middle
                low, high = (middle, high) if tried[middle].holds(idle) else (low, middle)

    def row(each):
        traffic = f"{each.per_student('bytes_down') / 1e3:,.0f} kB/s"
        return [
            each.size,
            *each.cells(idle),
            f"{each.cores:.2f}",
            traffic,
            "yes" if each.holds(idle) else "no",
        ]

    tried[1] = idle
    for size in sizes or search():
        tried[size] = lecture(server, size)
    header = ["Students", *COLUMNS, "Server's cores", "To each student", "Holds"]
    print_table(title, header, (row(tried[size]) for size in sorted(tried)))
    largest = max((each for each in tried.values() if each.holds(idle)), key=lambda it: it.size, default=idle)
    print(
        f"\nThe largest class that holds, of those tried: {largest.size if largest is not idle else 'none'}."
    )
    return idle, largest


def cpu_to_open(server, size, experiment, step, **settings):
    async def open_link():
        pages = [Page(server.address, None, experiment, **settings) for _ in range(size)]
        await asyncio.gather(*(page.frames(step) for page in pages))
        await asyncio.gather(*(page.report(step) for page in pages))
        await visitors.send_home([], pages)

    cpu = server.cpu_seconds
    asyncio.run(open_link())
    return server.cpu_seconds - cpu


def links(server):
    cpu_to_open(server, 1, "separation", 0, data="room", seed=0)  # Loads the code and the sounds.
    cases = {
        "50,000 particles at step 200": ("particles", 200, {"n": 50_000}),
        "A separation in a room": ("separation", 0, {"data": "room"}),
    }
    for name, (experiment, step, settings) in cases.items():
        cpu = partial(cpu_to_open, server, experiment=experiment, step=step, **settings)
        one, seed = min(cpu(1, seed=next(SEEDS)) for _ in range(2)), next(SEEDS)
        together, again = cpu(GOAL, seed=seed), cpu(GOAL, seed=seed)
        yield (
            name,
            *(f"{seconds:.2f} s" for seconds in (one, together, again)),
            f"{(together - again) / one:.1f}",
        )


def first_visit_bytes(server):
    with chromium() as browser:
        page = Lab(browser, server.address).open().page
        page.wait_for_selector("#formula mjx-container")
        page.wait_for_selector("#report .main-svg")
        return page.evaluate("performance.getEntries().reduce((sum, it) => sum + (it.transferSize ?? 0), 0)")


def sum_for_course(largest, shared):
    """Sized by the replicas that share Redis, where they were measured."""
    basis = shared or largest
    replicas = math.ceil(COURSE / (basis.size / 2 if shared else basis.size))
    megabits = 8e-6 * basis.per_student("bytes_down")
    yield "Students a core, in one server", f"{largest.size}, which keep it {largest.cores:.0%} busy"
    if shared:
        yield "Students a core, as replicas, with nginx and Redis on the same cores", shared.size // 2
    yield "Traffic to a student", f"{megabits:.2f} Mbit/s"
    yield "Traffic from a student", f"{8e-6 * basis.per_student('bytes_up'):.2f} Mbit/s"
    yield (
        f"{COURSE:,} students, all playing",
        f"{replicas} replicas of one core, {COURSE * megabits:,.0f} Mbit/s",
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        with Server(Path(folder)) as server:
            heavy = visitors.heaviest()
            first_visit = first_visit_bytes(server.ready())
            idle, largest = classes(server, "One server")
            header = [
                "Link",
                "CPU for one student",
                f"For {GOAL} at once",
                f"For {GOAL} once it is cached",
                "Computations",
            ]
            print_table("The lecturer's link", header, links(server))
            rows = ([name, *lecture(server, CLASS, each).cells(idle)] for name, each in heavy.items())
            print_table(f"{CLASS} students and one heavy visitor", ["Visitor", *COLUMNS], rows)
            time.sleep(PATIENCE_SECONDS + 1)
            after = psutil.Process(server.process.pid).cpu_percent(1)
            print(f"\n{PATIENCE_SECONDS + 1:.0f} s after all leave, the server uses {after:.0f}% of a core.")
            print_table("Overload", ["Students", *COLUMNS], [[CROWD, *lecture(server, CROWD).cells(idle)]])
        shared = None
        if missing := missing_for_cluster():
            print(f"\nReplicas were not measured, for want of {', '.join(missing)}.")
        else:
            with running_cluster(Path(folder)) as cluster:
                _, shared = classes(cluster, "Two replicas behind nginx, over HTTPS")
        rows = [*sum_for_course(largest, shared), ("A first visit", f"{first_visit / 1e6:.1f} MB")]
        print_table("What a course needs", ["Quantity", "Figure"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("students", type=int, nargs="*")
    parser.add_argument("--soak", type=float, nargs="?", const=20, metavar="MINUTES")
    options = parser.parse_args()
    if options.soak:
        visitors.soak(options.soak)
    elif options.students:
        with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
            classes(server.ready(), "One server", options.students)
    else:
        main()
