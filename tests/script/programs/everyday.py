import os
print(os.path.join("a", "b", "c.txt"), os.path.join("a/", "/b"), os.path.join("a", ""), os.path.join("", "a"), os.sep)
for p in ("a/b.tar.gz", "/a", "a/", ".rc", "a.b/c", "", "/", "a//b/../c/./d.", "../x"):
    print(os.path.split(p), os.path.splitext(p), os.path.basename(p), os.path.dirname(p), os.path.normpath(p), os.path.isabs(p))

import os
from os import path, environ
os.makedirs("tree/a/b", exist_ok=True); os.makedirs("tree/a", exist_ok=True)
with open(path.join("tree", "x.txt"), "w") as f: f.write("é")
print(sorted(os.listdir("tree")), path.exists("tree/x.txt"), path.isfile("tree"), path.isdir("tree"), path.getsize("tree/x.txt"), path.exists(""))
os.rename("tree/x.txt", "tree/y.txt"); os.rmdir("tree/a/b"); print(sorted(os.listdir("tree")), os.listdir("tree/a"))
os.remove("tree/y.txt"); print(path.exists("tree/y.txt"), path.abspath("tree/../q") == path.join(os.getcwd(), "q"))
print(environ.get("NO_SUCH_NAME", "d"), os.getenv("NO_SUCH_NAME"), "NO_SUCH_NAME" in os.environ)

import os
os.mkdir("twice"); os.makedirs("twice")  # raises

import os
os.mkdir("no/parent")  # raises

import os.path
os.path.getsize("absent")  # raises

from pathlib import Path
p = Path("a") / "b" / "c.tar.gz"
print(p, repr(p), p.name, p.stem, p.suffix, p.parent, p.parts, p.parents[1], p.with_suffix(".zip"), p.with_name("n"), p.with_stem("s"), f"{p}")
print(Path(), Path("./a//b/"), "x" / Path("y"), Path("a", "/b"), Path("a").parent, Path("/").parent, Path(".rc").suffix, p.relative_to("a"), p.joinpath("d", "e"))
print(Path("a") == Path("./a"), Path("a") == "a", {Path("a"), Path("a/")}, sorted([Path("b"), Path("a")]), isinstance(p, Path), Path("/a b").as_uri())

from pathlib import Path
out = Path("saved") / "pages"; out.mkdir(parents=True, exist_ok=True)
print((out / "a.html").write_text("가\n", encoding="cp949"), (out / "b.png").write_bytes(b"\x89P"), (out / "a.html").read_bytes(), (out / "a.html").read_text("cp949"))
(out.parent / "c1.html").touch(); (out / "gone").unlink(missing_ok=True)
for pattern in ("*", "*.html", "**/*.html", "p*/?.p[n-o]g", "c[!2].*", "none/*"): print(sorted(map(str, out.parent.glob(pattern))))
print(sorted(map(str, Path("saved").rglob("*"))), sorted(p.name for p in out.iterdir()), (out / "b.png").stat().st_size, out.is_dir(), out.is_file())
with (out / "a.html").open("a") as f: f.write("x")
print((out / "b.png").rename(out / "d.png"), open(out / "d.png", "rb").read(), out.resolve() == Path.cwd() / out, list(Path("nowhere").glob("*")))

from pathlib import Path
Path("absent.txt").read_text()  # raises

from pathlib import Path
Path("a").relative_to("b")  # raises

with open("raw.bin", "wb") as f: print(f.write(b"\x00\xff\r\nab"))
with open("raw.bin", "ab") as f: f.write(b"\ncd")
f = open("raw.bin", "rb"); print(f.read(1), f.readline(), list(f), f.read())

open("raw2.bin", "wb").write("text")  # raises

open("raw3.txt", "w").write(b"bytes")  # raises

for text, name in (("café €", "cp1252"), ("똠방 가나", "cp949"), ("가나", "euc-kr"), ("日本語ｱ", "shift_jis"), ("①", "cp932"), ("中文", "gbk"), ("中文", "big5"), ("Жук", "windows-1251"), ("ż", "iso8859-2"), ("é", "mac_roman"), ("a😀", "utf-16"), ("é", "utf-8-sig")):
    with open("encoded.csv", "w", encoding=name) as f: f.write(text); f.write(",")
    with open("encoded.csv", "a", encoding=name) as f: f.write(text)
    print(text.encode(name), open("encoded.csv", "rb").read(), open("encoded.csv", encoding=name).read())

print("a가b".encode("cp1252", "replace"), "a가b".encode("cp1252", "ignore"), b"a\xffb".decode("utf-8", "ignore"), b"a\xb0".decode("cp949", "replace"), b"\x80".decode("latin-1") == "\x80")
with open("lossy.txt", "w", encoding="cp1252", errors="replace") as f: f.write("가")
print(open("lossy.txt").read())

"가".encode("cp1252")  # raises

b"\xb0".decode("cp949")  # raises

"a".encode("klingon")  # raises

import sys
print("out", file=sys.stdout); sys.stdout.write("a\n"); sys.stdout.flush(); print(len(sys.argv), sys.maxsize)
try: sys.exit(3)
except SystemExit as e: print(e.code)

import sys
sys.exit("why")  # raises

from collections import Counter
c = Counter("abracadabra"); c["z"] += 2; c.update(["a"], q=1); c.subtract({"r": 5})
print(c, c["none"], "none" in c, c.most_common(3), c.total(), list(c.elements()), Counter(), isinstance(c, dict), dict(c), c.copy()["none"])
print(Counter(a=2, b=1) + Counter("bc"), Counter(a=2, b=1) - Counter("bbc"), Counter("aab") == {"a": 2, "b": 1}, type(c).__name__)

import json
from collections import defaultdict, OrderedDict
d = defaultdict(list); d["a"].append(1); n = defaultdict(lambda: defaultdict(int)); n["x"]["y"] += 2
print(d, d.get("b"), "b" in d, json.dumps(n), defaultdict(int, {"a": 1}), {**d})
o = OrderedDict(a=1, b=2, c=3); o.move_to_end("a"); print(o.popitem(last=False), o.popitem(), list(o.items()))

from collections import defaultdict
defaultdict()["a"]  # raises

from collections import deque
q = deque([1, 2]); q.append(3); q.appendleft(0); print(q.popleft(), q.pop(), q, len(q), q[0], 2 in q, list(q), q == deque([1, 2]), bool(deque()))
last = deque(range(5), maxlen=2); last.append(9); print(last); last.appendleft(1); print(last)

from collections import deque
deque().popleft()  # raises

import collections, json
Row = collections.namedtuple("Row", "name, price"); r = Row("a", price=2); name, price = r
print(r, r.name, r[1], r == ("a", 2), r._asdict(), r._replace(price=3), Row._fields, json.dumps(r), sorted([r, Row("A", 1)]))

from collections import namedtuple
namedtuple("Row", ["a", "b"])(1)  # raises

from itertools import chain, count, cycle, islice, repeat, takewhile, dropwhile, accumulate, pairwise, zip_longest
print(list(chain("ab", [], [1])), list(chain.from_iterable([[1], [2, 3]])), list(islice(count(5, 2), 3)), list(islice(cycle("ab"), 1, 8, 3)), list(repeat(0, 2)))
print(list(takewhile(lambda n: n < 2, count())), list(dropwhile(lambda n: n < 2, [1, 2, 1])), list(accumulate([1, 2, 3])), list(accumulate([1, 3, 2], max)))
it = iter(range(9)); print(list(islice(it, 2)), next(it), list(islice(it, 4, None)), list(pairwise("abc")), list(zip_longest("ab", [1], fillvalue="-")))

import itertools as it
print([(k, list(g)) for k, g in it.groupby("aabcca")], [(k, len(list(g))) for k, g in it.groupby([1, 3, 2], key=lambda n: n % 2)], list(it.groupby([])))
print(list(it.product("ab", [1, 2])), list(it.product([0, 1], repeat=2)), list(it.product()), list(it.product("a", [])))
print(list(it.combinations("abcd", 2)), list(it.combinations("a", 3)), list(it.permutations([1, 2, 3])), list(it.permutations("ab", 0)))

import statistics as s
for data in ([1, 2, 3], [1, 2, 2, 6], [0.1, 0.2, 0.3], [4.49, 7.99, 11.49, 14.99, 1e3]):
    print(s.mean(data), s.median(data), s.median_low(data), s.median_high(data), s.mode(data), [round(f(data), 9) for f in (s.fmean, s.variance, s.pvariance, s.stdev, s.pstdev)])

import statistics
statistics.mean([])  # raises

import hashlib
h = hashlib.sha256(); h.update(b"a"); h.update("é".encode())
print(h.hexdigest(), h.digest()[:3], [f(b"abc").hexdigest() for f in (hashlib.md5, hashlib.sha1, hashlib.sha384, hashlib.sha512)])

import hashlib
hashlib.sha1("text")  # raises

import logging, sys
logging.basicConfig(level=logging.INFO, stream=sys.stdout, force=True)
logging.debug("no"); logging.info("a %s of %d", "b", 2); logging.warning("100%"); log = logging.getLogger("shop"); log.error({"a": 1})
log.setLevel("ERROR"); logging.getLogger("shop").warning("no")
file = logging.FileHandler("run.log", mode="w"); file.setFormatter(logging.Formatter("[%(levelname)-8s] %(name)s %(message)s")); log.addHandler(file)
log.critical("both"); print(open("run.log").read())

import logging, re
logging.basicConfig(filename="times.log", format="%(asctime)s %(message)s", force=True); logging.error("x")
print(re.sub(r"\d", "0", open("times.log").read()))

import traceback
try: 1 / 0
except Exception: lines = traceback.format_exc().splitlines(); print(lines[0], lines[-1])

from __future__ import annotations
import asyncio
from typing import Any, Dict, List, Optional, TYPE_CHECKING, cast
Row = Dict[str, Any]
async def twice(n: Optional[int]) -> List[Row]:
    await asyncio.sleep(0)
    return 2 * n
async def main(): return await asyncio.gather(twice(1), twice(cast(int, 2)))
if __name__ == "__main__": print(asyncio.run(main()), TYPE_CHECKING)

from datetime import datetime
print(datetime.strptime("2024 060", "%Y %j"), datetime.strptime("2024-03-05 065", "%Y-%m-%d %j"), datetime.strptime("366 2023", "%j %Y"), datetime(2024, 3, 5, 1, 2, 3, 500).strftime("%s"))

from datetime import datetime
datetime.strptime("2024 000", "%Y %j")  # raises
