"""Compiles the modules that an audit spends its time in, with mypyc, where that can be done.

They are the same source either way. Without a C compiler, in an editable install, or with
CARDSPEAK_PLAIN=1, the package is plain Python.
"""

import os
import shutil
import sys
import sysconfig
from contextlib import chdir
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# No module here defines a msgspec Struct, since mypyc drops `frozen=True` without a word.
# Each subclass of `Hand` must be here, since plain Python cannot subclass a compiled class.
COMPILED = {
    "domain": "cards evaluators games hand lowball merkle validation",
    "domain/open_face": "hand",
    "domain/poker": "betting boards bring_in chips claims conduct dealing deck discards hand"
    " implied legal limits moves openers parts posting state stud tabling turns unknown_stacks"
    " variants",
    "domain/thirteen": "hand",
    "projections": "replay",
    "projections/across": "button poker",
    "projections/leads": "poker sampling",
    "projections/poker": "asides equity gaps odd_chips overcharges pots rake reconcile settlement"
    " showdown splits unseen winners",
    "formats": "notation poker",
    "formats/input": "flat_toml toml toml_fields toml_hands toml_sections",
    "formats/phh": "actions amounts reader stud",
    "formats/sites": "amounts converters decks entries forced grammar headings layouts lines"
    " ipoker markup pokernow pokernow_entries pokernow_log pokernow_rows pokerstars seating sheet"
    " stars_layout text translate tournament_lines",
    "formats/report": "build",
    "services/store": "encoded hash_chain wire",
}
# mypyc, and the libraries whose types those modules use.
TOOLS = ["mypy==2.5.0", "msgspec>=0.19", "toml-rs>=0.4.3"]
# Direct calls into Python, and no failure over a warning that a newer compiler adds.
FLAGS = ["-fno-plt", "-Wno-error"] if sys.platform == "linux" else []
MYPY_CONFIG = """
[mypy]
follow_imports = silent
ignore_missing_imports = true
[mypy-cardspeak.services.*]
follow_imports = skip
"""


class CompileIfPossible(build_ext):
    def run(self) -> None:
        self.extensions = []
        if self.editable_mode or self.inplace:
            return
        self.remove_binaries()  # An earlier build's.
        try:
            self.distribution.ext_modules = self.translate()
            compiling = build_ext(self.distribution)
            compiling.parallel = True
            compiling.ensure_finalized()
            compiling.run()
        except (Exception, SystemExit) as error:
            self.remove_binaries()
            self.warn(f"cardspeak will run as plain Python, since it did not compile: {error}")

    def translate(self) -> list[Extension]:
        """From the built package, as only there are the folders laid out the way they import."""
        from mypyc.build import mypycify

        scratch = Path(self.build_temp).resolve()
        scratch.mkdir(parents=True, exist_ok=True)
        (scratch / "mypy.ini").write_text(MYPY_CONFIG)
        options = [f"--config-file={scratch / 'mypy.ini'}", f"--cache-dir={scratch / 'cache'}"]
        paths = [
            f"cardspeak/{folder}/{name}.py"
            for folder, names in COMPILED.items()
            for name in names.split()
        ]
        with chdir(self.build_lib):
            extensions = mypycify(
                [*options, *paths],
                opt_level="1",
                debug_level="0",
                target_dir=str(scratch / "c"),
                group_name="cardspeak.compiled",
            )
        for extension in extensions:
            extension.extra_compile_args = [*extension.extra_compile_args, *FLAGS]
        return extensions

    def remove_binaries(self) -> None:
        for binary in Path(self.build_lib).rglob(f"*{sysconfig.get_config_var('EXT_SUFFIX')}"):
            binary.unlink()


def may_compile() -> bool:
    if os.environ.get("CARDSPEAK_PLAIN", "0") not in ("", "0"):
        return False
    compiler = (os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc").split()[0]
    return sys.platform == "win32" or shutil.which(compiler) is not None


if may_compile():
    setup(
        setup_requires=TOOLS,
        ext_modules=[Extension("cardspeak.compiled__mypyc", sources=[])],  # Until `translate`.
        cmdclass={"build_ext": CompileIfPossible},
    )
else:
    setup()
