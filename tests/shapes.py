"""Large profiles of awkward shape, for the tests and the benchmark."""

import random

import codec
import samples
from codec import number

ONE_CALL = b"\x0a\x01\x01"


def around(body, csds, pds, call_seqs):
    """The header and statics for a body in which PS 2 has one higher-order call site."""
    b = samples.Builder(coverage=0)
    b.proc("step", ["higher-order"])
    b.call("root", 0, "step", "step")
    profile = b.build()
    profile[0].update(sizes={"csd": csds, "css": 2, "pd": pds, "ps": 2}, call_seqs=call_seqs % 2**32)
    w = codec.write(profile)
    return bytes(w.data[:w.at("pd", 1, "tag")]) + b"".join(body) + bytes(w.data[w.at("ps", 1, "tag"):])


def pd(key, csds):
    shape = b"\x01\x01\x04" if key == 1 else b"\x02\x01\x02"
    return b"\x04" + number(key) + shape + b"".join(map(number, csds)) + b"\x00"


def csd(key, callee, counters=ONE_CALL):
    return b"\x02" + number(key) + number(callee) + counters


def chain(n, closed=False):
    """n calls deep. If closed, the last call goes back to the top, making one clique."""
    body = [pd(1, [1])]
    for i in range(1, n + 1):
        body += [csd(i, i + 1), pd(i + 1, [i + 1] if i < n or closed else [])]
    return around(body + [csd(n + 1, 2)] * closed, n + closed, n + 1, n + closed)


def clique(n):
    return chain(n, closed=True)


def siblings(n, counters=lambda i: ONE_CALL, call_seqs=None):
    """One list of n contexts, identical unless their counters differ."""
    body = [pd(1, range(1, n + 1))]
    for i in range(1, n + 1):
        body += [csd(i, i + 1, counters(i)), pd(i + 1, [])]
    return around(body, n, n + 1, n if call_seqs is None else call_seqs)


def long_list(n):
    return siblings(n, lambda i: b"\x02" + number(i * 7919 % n + 1), 0)


def faults(n):
    """Each call's call_seqs contradicts its exits."""
    return siblings(n, lambda i: b"\x0a\x02\x01")


def shuffled(n):
    """A binary tree whose records are in random order."""
    body = [pd(1, [1])]
    for i in range(1, n + 1):
        body += [csd(i, i + 1), pd(i + 1, [child for child in (2 * i, 2 * i + 1) if child <= n])]
    random.Random(1).shuffle(body)
    return around(body, n, n + 1, n)


def noise(n):
    return codec.encode(samples.tiny()[:1]) + random.Random(1).randbytes(100 * n)


def zeros(n):
    return codec.encode(samples.tiny()[:1]) + bytes(100 * n)


def repeated_ids(n):
    """No order to go by, and every second record has the id of the one before."""
    return codec.encode(samples.tiny()[:1]) + b"".join(b"\x01" + number(i // 2 + 1) + b"\x03\0\1\0" for i in range(n))
