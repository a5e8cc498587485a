#!/usr/bin/env bash
# whole_archive.sh ZIG AR_ARGUMENT...
# Zig's `ar`, without the flag T: Meson asks for thin archives, which Zig's linker cannot read.
exec "$1" ar "${2/T/}" "${@:3}"
