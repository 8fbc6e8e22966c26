"""Replays what each rank told the virtual GPU, under the rules of CUDA's streams and of NCCL."""

import struct
from collections import defaultdict
from enum import IntEnum
from typing import NamedTuple

# These follow exec/virtual/records.hpp.
Entry = IntEnum(
    "Entry",
    "begin_operation end_operation read write allocate release reserve occupy out_of_memory tag kernel copy collective "
    "record_event wait_event synchronise_event synchronise_stream synchronise_device end_step refusal touch nccl_call",
    start=0,
)
Call = IntEnum("Call", "collective send receive end_group", start=0)


class Record(NamedTuple):
    entry: int
    stream: int
    first: int
    second: int
    third: int


class Transfer(NamedTuple):
    call: Call
    communicator: int
    rank: int
    other: int  # The peer, or the number of ranks in a collective.
    size: int


def read_log(path):
    return [Record(*fields) for fields in struct.iter_unpack("<B3xIQQQ", path.read_bytes())]


def launches_of(log):
    """Each launch is a collective, or a group of sends and receives."""
    launches, group = [], []
    for record in (each for each in log if each.entry == Entry.nccl_call):
        (size, call), (other, rank) = divmod(record.second, 2**8), divmod(record.third, 2**32)
        if call != Call.end_group:
            group.append(Transfer(Call(call), record.first, rank, other, size))
        if call in (Call.collective, Call.end_group):
            launches.append(group)
            group = []
    return launches


def counterparts(own):
    if own.call == Call.collective:
        return [own._replace(rank=rank) for rank in range(own.other)]
    opposite = Call.receive if own.call == Call.send else Call.send
    return [own, own._replace(call=opposite, rank=own.other, other=own.rank)]


def deadlock(launches):
    """Runs each rank's launches one at a time, with no buffers. Returns what is still waiting at the end."""
    queues = [[list(group) for group in reversed(own)] for own in launches]
    while True:
        for queue in queues:
            while queue and not queue[-1]:
                queue.pop()
        running = {transfer: queue[-1] for queue in queues if queue for transfer in queue[-1]}
        met = next((both for both in map(counterparts, running) if all(each in running for each in both)), None)
        if met is None:
            return list(running)
        for transfer in met:
            running[transfer].remove(transfer)


def work_of(log):
    """The log, with each kernel, copy and NCCL call beside the memory that it touches."""
    operations = [[]]
    for record in log:
        touched = None
        if record.entry == Entry.begin_operation:
            operations.append([])
        elif record.entry == Entry.end_operation:
            operations.pop()
        elif record.entry == Entry.touch:
            operations[-1].append(record)
        elif record.entry == Entry.nccl_call:
            count = {Call.collective: 2, Call.end_group: 0}.get(record.second % 2**8, 1) if record.second >> 8 else 0
            touched = [operations[-1].pop() for _ in range(count)]
        elif record.entry in (Entry.kernel, Entry.copy):
            # The operation's results join this list when it ends.
            touched = operations[-1]
        yield record, touched


def races(log):
    """Pairs of uses of one address on two streams, one of them a write, with no wait between them."""
    seen = defaultdict(dict)  # For a stream, an event or the host: how much of each stream is known to have ended.
    done = defaultdict(list)
    found = []

    def learn(who, other):
        for stream, count in seen[other].items():
            seen[who][stream] = max(count, seen[who].get(stream, 0))

    for record, touched in list(work_of(log)):
        stream, event = record.stream, ("event", record.first)
        if record.entry == Entry.record_event:
            learn(stream, "host")
            seen[event] = dict(seen[stream])
        elif record.entry == Entry.wait_event:
            learn(stream, event)
        elif record.entry in (Entry.synchronise_event, Entry.synchronise_stream):
            learn("host", event if record.entry == Entry.synchronise_event else stream)
        elif record.entry == Entry.synchronise_device:
            seen["host"] = {each: len(work) for each, work in done.items()}
        elif touched is not None:
            learn(stream, "host")
            unfinished = [use for each in done for work in done[each][seen[stream].get(each, 0) :] for use in work]
            found += [
                (a, b)
                for a in touched
                for b in unfinished
                if (a.third or b.third) and a.first < b.first + b.second and b.first < a.first + a.second
            ]
            done[stream].append(touched)
            seen[stream][stream] = len(done[stream])
    return found
