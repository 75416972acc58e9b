# The argument of `python -c`. It must parse in any Python, to say that one is too old.
# The first line of input holds the sources of the other modules.
import sys

if sys.version_info < (3, 10):  # noqa: UP036
    sys.exit("it is Python " + sys.version.split()[0] + ", and 3.10 or later is needed")

# A file in the caller's folder must not stand in for a module that we import.
if sys.path[0] == "":
    del sys.path[0]

import json
import os
import types

# A copy, because a script gets an empty standard input.
from_worker = os.fdopen(os.dup(0), "rb")
setup = json.loads(from_worker.readline())
for name, source in setup["modules"]:
    module = sys.modules[name] = types.ModuleType(name)
    exec(compile(source, "<" + name + ">", "exec"), module.__dict__)
sys.modules["novi_runner"].main(from_worker, setup["mark"], setup["helpers"])
