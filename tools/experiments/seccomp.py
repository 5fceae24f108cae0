"""The system calls that namespaces leave open, as a filter that libseccomp builds for this machine."""

import ctypes
import errno
import socket
from typing import IO

_ALLOW, _REFUSE, _UNEQUAL = ctypes.c_uint32(0x7FFF0000), 0x50000 | errno.EPERM, 1
_REFUSED = (
    *("add_key", "keyctl", "request_key"),  # the user's keyring is inherited
    *("memfd_create", "memfd_secret", "shmget", "msgget", "semget", "mq_open"),  # memory that no process shows
    *("ptrace", "process_vm_writev", "io_uring_setup", "bpf", "perf_event_open", "userfaultfd", "syslog"),
)


class _Comparison(ctypes.Structure):
    _fields_ = [("argument", ctypes.c_uint), ("operator", ctypes.c_int), ("operands", ctypes.c_uint64 * 2)]


def write_filter(file: IO[bytes]) -> None:
    """Write a seccomp filter that refuses risky system calls and all but Unix sockets.

    Raises `OSError` without libseccomp. Sockets are filtered because a network namespace does not confine every kind.
    """
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(_ALLOW))
    not_local = ctypes.byref(_Comparison(0, _UNEQUAL, (socket.AF_UNIX, 0)))
    failures = []
    for name, condition in (dict.fromkeys(_REFUSED) | {"socket": not_local}).items():
        if (call := library.seccomp_syscall_resolve_name(name.encode())) != -1:  # -1 is newer than the library
            failures.append(library.seccomp_rule_add_array(rules, _REFUSE, call, int(bool(condition)), condition))
    failures.append(library.seccomp_export_bpf(rules, file.fileno()))
    library.seccomp_release(rules)
    if any(failures):
        raise OSError("libseccomp could not build the filter")
    file.seek(0)
