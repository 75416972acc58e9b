"""Runs the programs in the JSON list on stdin, and prints the output and exception type of each."""

import contextlib
import io
import json
import re
import sys
import warnings

warnings.simplefilter("ignore")
results = []
for program in json.load(sys.stdin):
    output, raised = io.StringIO(), None
    try:
        with contextlib.redirect_stdout(output):
            exec(program, {"__name__": "__main__"})
    except re.error:  # Its name depends on the version.
        raised = "PatternError"
    except BaseException as error:
        raised = type(error).__name__
    results.append([output.getvalue(), raised])
json.dump(results, sys.stdout)
