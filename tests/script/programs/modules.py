import json
print(json.dumps({"a": [1, 2.0, None, True], "é😀": "\n\"\x01", 3: (1,), None: float("nan")}))

import json
print(json.dumps({"b": [], "a": {"c": [1, {}]}}, indent=2, sort_keys=True))

import json
print(json.dumps(["가", {"a": 1}], ensure_ascii=False, separators=(",", ":")), json.dumps({"s": {1}}, default=list, indent="\t"))

import json
print(json.loads(' {"a": [1, -2.5e2, 1E3, null, false], "b": "\\u00e9\\ud83d\\ude00\\n\\/", "a": -0, "c": -Infinity} '))

import json
for bad in ("", "{'a': 1}", "[1 2]", '{"a" 1}', '"abc', "1 2", "\n [tru]", "01"):
    try: json.loads(bad)
    except json.JSONDecodeError as e: print(e)

import json
json.loads("[1,]")  # raises

import json
json.dumps({1, 2})  # raises

import json
a = []; a.append(a); json.dumps(a)  # raises

import json
json.loads(None)  # raises

import json as j
from json import loads as parse, dumps
print(parse(dumps([1])), j.loads(b"2"))

import re
m = re.search(r"(?P<key>\w+)=(\d+)(x)?", "é 가a=12;")
print(m, m.group(), m[2], m.group("key", 2), m.groups(), m.groups(""), m.groupdict(), m.span(2), m.start(), m.end(3), m.lastindex)

import re
print(re.match("b", "ab"), re.fullmatch("a|ab", "ab"), bool(re.match("", "")), re.search("a$", "a\n"), re.search(r"a\Z", "a\n"))

import re
print(re.findall(r"\d+", "a1b22"), re.findall(r"(\w)=(\d)?", "a=1 b="), re.findall(r"<(.*?)>", "<a><b>"), re.findall("", "é가"))

import re
print(re.sub(r"\s+", " ", "a \n b"), re.sub(r"(\w)(?P<n>\d)", r"\g<n>\1\n", "a1 b2", count=1), re.subn("x*", "-", "axb"))

import re
print(re.sub(r"\d+", lambda m: str(int(m.group()) * 2), "1 and 21"), re.sub("A", "b", "aA", flags=re.I))

import re
print(re.split(r"[,;]\s*", "a, b;c"), re.split("(-)", "a-b-c", maxsplit=1), re.split(r"\b", "a b"))

import re
p = re.compile(r"^a.b$", re.I | re.M | re.S)
print(p, p.pattern, p.flags, p.findall("A\nb\naxb"), re.search(p, "a-b").span(), p.match("\naxb", 1))

import re
print([(m.start(), m.group(1)) for m in re.finditer(r"(?<=\$)(\d+)(?!%)", "$5 $7% $10")])

import re
print(re.findall(r"""(\d+)  # number
    [ ]? (k | m)""", "5 k 7m", re.X), re.findall(r"\w+", "aé1", re.A), re.findall(r"(?i)(a)\1", "aa"))

import re
print(re.findall(r"[][]|[\w.-]+@|\<\/|{x}|[^\W\d]{,2}!", "[a.b@ </ {x} ab!]"), re.findall(r"[a&&b~\-]", "&-"), re.findall(r"(?P<q>['\"]).*?(?P=q)", "'a' \"b\""))

import re
print(re.escape("a.b (c)+é_-"), re.fullmatch(re.escape("$1.00 [x] #\n"), "$1.00 [x] #\n") is not None)

import re
re.compile("(a")  # raises

import re
re.search("a", None)  # raises

import re
re.search("a", "b").group()  # raises

import re
re.search("a", "a").group(1)  # raises

import math
print(math.floor(-1.5), math.ceil(7 / 2), math.trunc(1.9), math.sqrt(2), math.pi, math.inf > 1, math.isnan(math.nan), math.pow(2, 3))

import math
print(math.log(math.e), math.log(8, 2), math.log10(1000), math.log2(8), round(math.sin(1), 9), math.degrees(math.pi), math.hypot(3, 4), math.dist((0, 0), (3, 4)))

import math
print(math.gcd(12, -18), math.lcm(4, 6), math.factorial(20), math.comb(50, 25), math.perm(5, 2), math.isqrt(17), math.prod([2, 3]), math.fsum([0.1] * 10), math.isclose(0.1 + 0.2, 0.3))

import math
math.sqrt(-1)  # raises

import math
math.log(0)  # raises

import math
math.exp(1000)  # raises

import time
start = time.monotonic(); time.sleep(0)
print(time.time() > 1.6e9, time.perf_counter() >= 0, time.monotonic() >= start, len(time.strftime("%Y-%m-%d")))

import time
t = time.gmtime(1700000000.7)
print(t, t.tm_year, t[:3], time.strftime("%d %b %H:%M", t), time.mktime(time.localtime(1700000000)), time.ctime(1700000000))

import time
time.sleep(-1)  # raises

from datetime import datetime
d = datetime(2024, 2, 29, 15, 4, 5, 60)
print(d, repr(d), d.isoformat(), d.isoformat(timespec="minutes"), d.date(), d.weekday(), d.hour, f"{d:%d/%m/%y}", [datetime(2024, 1, 1)])

import datetime
print(datetime.datetime(2021, 1, 3, 0, 7).strftime("%A %a %B %b %j %I:%M%p %U %W %G-%V %w %% %f"), tuple(datetime.date(2021, 1, 3).isocalendar()))

from datetime import date, timedelta
d = date(2023, 12, 31)
print(d + timedelta(days=60), timedelta(1) + d, d - timedelta(hours=5), (date(2025, 1, 1) - d).days, d.replace(day=1), repr(d), d.toordinal())

from datetime import timedelta as t
print(t(hours=-1), repr(t(days=1.5)), t(weeks=1) / t(days=2), t(minutes=1) * 2.5, -t(1), abs(t(-2)), t(seconds=90).total_seconds(), t(1) / 7, bool(t()))

from datetime import datetime
print(datetime.strptime("March 5, 2024 12:30 am", "%B %d, %Y %I:%M %p"), datetime.strptime("01/02/69 1.5 +0900", "%d/%m/%y %S.%f %z"), datetime.strptime("20240305", "%Y%m%d"))

from datetime import datetime, timezone, timedelta
d = datetime.fromisoformat("2024-03-05T10:00:00.250Z")
print(repr(d), d.timestamp(), d.astimezone(timezone(timedelta(hours=-3.5))), d.tzinfo, d.replace(tzinfo=None), datetime.fromisoformat("2024-03-05"))

from datetime import datetime, date, timezone
print(datetime.fromtimestamp(1700000000.5), datetime.fromtimestamp(0, tz=timezone.utc), datetime(2024, 7, 1).timestamp(), isinstance(datetime.now(), date), type(date.today()) == date)

from datetime import date
print(sorted({date(2024, 5, 1), date(2023, 1, 9), date.fromisoformat("2024-05-01")}), date(2024, 1, 1) < date(2024, 1, 2))

from datetime import date
date(2023, 2, 29)  # raises

from datetime import datetime
datetime.strptime("2024-13-01", "%Y-%m-%d")  # raises

from datetime import datetime, timezone
datetime.now() < datetime.now(timezone.utc)  # raises

from datetime import date, timedelta
date(9999, 12, 31) + timedelta(1)  # raises

import random
print(sorted({random.randint(1, 3) for _ in range(200)}), sorted({random.randrange(0, 10, 5) for _ in range(99)}), all(2 <= random.uniform(2, 3) <= 3 for _ in range(99)))

import random
a = list(range(30)); random.shuffle(a)
print(a != sorted(a), sorted(a) == list(range(30)), len(set(random.sample(a, 9))), random.choice("x"), random.choices("ab", weights=[0, 1], k=3))

import random
random.seed(4); a = random.random(); random.seed(4)
print(a == random.random(), a == random.random())

import random
random.choice([])  # raises

import base64
print(base64.b64encode("user:é?>".encode()).decode(), base64.b64decode("aGk=\n"), base64.urlsafe_b64encode(b"\xfb\xff"), base64.urlsafe_b64decode("-_8" + "=="))

import base64
base64.b64encode("text")  # raises

import csv
print(list(csv.reader(['a,"b,""c""",', "", '"x\n', 'y" z,1'])), list(csv.reader(["a; b"], delimiter=";", skipinitialspace=True)))

import csv
r = csv.DictReader("n,p\na,1\n\nb\nc,2,3".splitlines())
print(r.fieldnames, next(r), list(r))

import csv
with open("rows.csv", "w", newline="") as f:
    w = csv.writer(f); w.writerow(["a,b", 'q"', None, 1.5]); w.writerows([[""], ["x\ny"]])
print(repr(open("rows.csv", newline="").read()), list(csv.reader(open("rows.csv"))))

import csv
with open("dicts.csv", "w", newline="", encoding="utf-8-sig") as f:
    w = csv.DictWriter(f, fieldnames={"a": 0, "b": 0}.keys(), quoting=csv.QUOTE_NONNUMERIC); w.writeheader(); w.writerow({"b": 1})
print(open("dicts.csv", encoding="latin-1").readlines())

import csv
csv.DictWriter(open("extra.csv", "w"), ["a"]).writerow({"b": 1})  # raises

from urllib.parse import urlparse
u = urlparse("HTTPS://me:pw@Example.test:8080/a/b;p?q=1#top")
print(u, u.hostname, u.port, u.username, u.password, u[2], u._replace(query="").geturl(), urlparse("a/b?c").netloc)

import urllib.parse
print(urllib.parse.urlsplit("mailto:a@b.test"), urllib.parse.urlunparse(("https", "h.test", "p", "", "a=1", "")), urllib.parse.urldefrag("/a#b").url)

from urllib.parse import urljoin
for link in ("d", "../d", "/d/./e", "//o.test/x", "?z=1", "#f", "", "..", "../../../d/", "http://o.test", "mailto:x", "./"): print(urljoin("https://h.test/a/b/c?q", link), urljoin("https://h.test", link))

from urllib import parse
print(parse.quote("a b/é&"), parse.quote("a/b", safe=""), parse.quote_plus("a b+"), parse.unquote("%C3%A9%zz+%ff"), parse.unquote_plus("a+b"), parse.unquote("%+5"))

from urllib.parse import (urlencode, parse_qs, parse_qsl, quote)
print(urlencode({"q": "a b", "n": [1, 2]}, doseq=True), urlencode([("a", "x y")], quote_via=quote), parse_qs("a=1&a=2&b=&c=x+y"), parse_qsl("a=&b", keep_blank_values=True))

with open("notes.txt", "w") as f:
    print(f.write("é\n")); f.writelines(["b\n", "c"]); print(1, 2, file=f)
with open("notes.txt", "a") as g, open("other.txt", "w") as h: g.write("end")
f = open("notes.txt")
print(f.read(1), repr(f.readline()), next(f), [line for line in f], f.read(), g.closed, f.closed)

import json
with (open("data.json", "w") as f): json.dump({"a": ["é"]}, f, indent=1)
print(json.load(open("data.json")))

open("absent.txt")  # raises

open("once.txt", "x").close(); open("once.txt", "x")  # raises

with open("closed.txt", "w") as f: pass
f.write("late")  # raises

import math
for x in (-1, -0.3, 0, 1e-9, 0.5, 1):
    print([f"{f(x):.13g}" for f in (math.sin, math.cos, math.tan, math.asin, math.acos, math.atan)])
print(f"{math.sin(1e22):.13g} {math.cos(-1e6):.13g} {math.atan2(-1, -2):.13g}", math.atan2(0.0, -0.0), math.atan(math.inf))

import re
for pattern in (r"(?i)é", r"\d", r"\b\w", r"\s", r"[^\W\d_]", r"[가-힣]", r"\\p", r"\B."):
    print(re.findall(pattern, "É가\u2003 1٣ \\p"))

import datetime
d = datetime.datetime(2021, 3, 7, 9, 5, 3, 40)
print(d.strftime("%c|%x|%X|%D|%F|%T|%R|%e|%-d|%-I|%y|%u|%s|%z%Z|%%f|%f|가"), datetime.date(9999, 12, 31).strftime("%j %a"))
print(d.replace(tzinfo=datetime.timezone(datetime.timedelta(hours=-3.5))).strftime("%z %Z"))
