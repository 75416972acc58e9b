import re
tree = '- link "Home" [ref=e1]\n  - button "Sign in" [ref=e12]\n- text: hi'
print({name: ref for name, ref in re.findall(r'"(.*?)" \[ref=(e\d+)\]', tree)})

lines = ["a", "Results", "x", "y", "z"]
at = next(i for i, line in enumerate(lines) if "result" in line.lower())
print("\n".join(lines[max(0, at - 3):at + 3]))

header, *rows = [["name", "qty"], ["tea", "3"], ["rice", "12"]]
records = [dict(zip(header, row)) for row in rows]
print(records, sum(int(r["qty"]) for r in records))

rows = [("name", "qty"), ("가나", 3), ("rice", 1200)]
widths = [max(len(str(cell)) for cell in column) for column in zip(*rows)]
for row in rows: print(" | ".join(str(cell).ljust(w) for cell, w in zip(row, widths)))

def flaky(n):
    if n < 2: raise TimeoutError(f"try {n}")
    return "ok"
for attempt in range(4):
    try:
        result = flaky(attempt)
        break
    except TimeoutError as e:
        print("retry", str(e)[:20], 0.5 * 2 ** attempt)
print(result)

pages, found, n = {1: ["a", "b"], 2: ["c"]}, [], 1
while batch := pages.get(n):
    found.extend(batch); n += 1
print(f"{len(found)} item{'s' if len(found) != 1 else ''} on {n - 1} pages")

seen, unique = set(), []
for url in ["/a#x", "/a", "/b/", "/B"]:
    key = url.split("#")[0].rstrip("/").lower()
    if key not in seen:
        seen.add(key); unique.append(url)
print(unique)

def dig(data, path, default=None):
    for key in path.split("."):
        try: data = data[int(key) if key.isdigit() else key]
        except (KeyError, IndexError, TypeError): return default
    return data
print([dig({"a": [{"b": 1}]}, p) for p in ("a.0.b", "a.1", "a.x", "z")])

def walk(node, depth=0):
    print("  " * depth + node["name"])
    for child in node.get("children") or (): walk(child, depth + 1)
walk({"name": "root", "children": [{"name": "a", "children": None}, {"name": "b"}]})

import re
print(re.sub(r"[^a-z0-9]+", "-", " Hello, Wörld 2! ".lower()).strip("-"), re.sub(r"(?<!^)(?=[A-Z])", "_", "camelCaseName").lower())

import re
def count(text):
    number, unit = re.match(r"([\d.,]+)\s*([KM]?)", text).groups()
    return int(float(number.replace(",", "")) * {"K": 1e3, "M": 1e6}.get(unit, 1))
print([count(t) for t in ("1.2K views", "3 M", "1,024")])

import re
print(re.findall(r"\b[\w.+-]+@[\w-]+(?:\.\w+)+\b", "to a.b+c@mail.example.test, or x@y."), re.search(r"(\d{1,3}(?:,\d{3})*)원", "가격 12,900원")[1])

import json, re
html = '<script id="data">{"items": [{"id": 7}]}\n</script>'
print(json.loads(re.search(r"<script[^>]*>(.*?)</script>", html, re.DOTALL).group(1))["items"][0])

import re
print(re.sub(r"<[^>]+>", "", "<p>a <b>b</b></p>"), re.sub(r"\n{3,}", "\n\n", "a\n\n\n\nb"), re.sub(r"\s+$", "", "a \n"), re.split(r"(?<=[.!?])\s+", "Hi. Go! Now"))

import re
print(re.findall(r"^(#+) (.+)$", "# A\ntext\n## B\n", re.M), re.findall(r"[\uac00-\ud7a3]+", "a 한글 b"), re.findall(r"\d++x|(?>a|ab)c", "12x abc ac"))

values = sorted([4.5, 1, 9, 3])
mean = sum(values) / len(values)
print(round(mean, 1), (values[1] + values[2]) / 2, f"{(sum((v - mean) ** 2 for v in values) / 4) ** 0.5:.3f}")

def size(n):
    for unit in "B", "KB", "MB":
        if n < 1024: break
        n /= 1024
    return f"{n:.1f} {unit}"
print(*map(size, (5, 2048, 5e6)), sep=", ")

minutes, seconds = divmod(3725, 60)
hours, minutes = divmod(minutes, 60)
print(f"{hours}:{minutes:02d}:{seconds:02}", sum(int(p) * 60 ** i for i, p in enumerate(reversed("1:02:05".split(":")))))

old, new = {"a": 1, "b": 2}, {"b": 3, "c": 4}
print({k: (old.get(k), new.get(k)) for k in sorted({*old, *new}) if old.get(k) != new.get(k)})

cookies = dict(part.strip().split("=", 1) for part in "a=1; token=x=y".split(";"))
print(cookies, "; ".join(f"{k}={v}" for k, v in cookies.items()))

import base64, json
payload = "eyJzdWIiOiIxIn0"
print(json.loads(base64.urlsafe_b64decode(payload + "=" * (-len(payload) % 4))))

from urllib.parse import parse_qs, urlencode, urlparse, urlunparse
url = urlparse("https://shop.test/s?q=tea&page=1")
query = parse_qs(url.query); query["page"] = [2]
print(urlunparse(url._replace(query=urlencode(query, doseq=True))))

from datetime import date, timedelta
day = date(2025, 12, 29)
friday = day + timedelta((4 - day.weekday()) % 7)
print(friday.strftime("%a %d %b %Y"), [str(day + timedelta(days=i)) for i in range(2, 4)], (friday.replace(day=1) - timedelta(days=1)).day)

from datetime import datetime
def parse(text):
    for form in ("%Y-%m-%d", "%d %b %Y", "%m/%d/%Y"):
        try: return datetime.strptime(text, form).date().isoformat()
        except ValueError: continue
print([parse(t) for t in ("5 Jan 2024", "12/31/2023", "soon")])

import json
from datetime import date
with open("log.jsonl", "w", encoding="utf-8") as f:
    for n in range(2): f.write(json.dumps({"n": n, "on": date(2024, 1, 1)}, default=str) + "\n")
print([json.loads(line) for line in open("log.jsonl") if line.strip()])

try:
    state = open("no-state.json").read()
except OSError as e:
    state = type(e).__name__
print(state)

import json
selector = 'a[href="/x"]'
print(f"""() => {{
  return document.querySelector({json.dumps(selector)}).textContent;
}}""")

print(sorted(["v1.10", "v1.2", "v1.9.1"], key=lambda v: tuple(map(int, v[1:].split(".")))), sorted([2, None, 1], key=lambda v: (v is None, v)))

runs = []
for letter in "aaabccd":
    if runs and runs[-1][0] == letter: runs[-1][1] += 1
    else: runs.append([letter, 1])
print("".join(f"{n}{c}" for c, n in runs))

words, lines = "the quick brown fox jumps over it".split(), [""]
for word in words:
    if len(lines[-1]) + len(word) > 10: lines += [""]
    lines[-1] += word + " "
print(lines)

def distance(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        last, row[0] = row[0], i
        for j, y in enumerate(b, 1): last, row[j] = row[j], min(row[j] + 1, row[j - 1] + 1, last + (x != y))
    return row[-1]
print(distance("kitten", "sitting"))

box = {"x": 10, "y": 20.5, "width": 101, "height": 40}
print("{x},{y}".format(**box), (box["x"] + box["width"] / 2, box["y"] + box["height"] // 2))

actions = {"up": str.upper, "len": len, "rev": lambda s: s[::-1]}
print({name: act("abc") for name, act in actions.items()})

cache = {}
def paths(r, c):
    if (r, c) not in cache: cache[r, c] = 1 if 0 in (r, c) else paths(r - 1, c) + paths(r, c - 1)
    return cache[r, c]
print(paths(16, 16))

digits = [int(d) for d in "4539 1488 0343 6467" if d.isdigit()][::-1]
print(sum(digits[::2] + [sum(divmod(2 * d, 10)) for d in digits[1::2]]) % 10)

row = {"price": None}
print(row["price"] or "n/a")
row["price"] * 2  # raises

print(1286742750677285.25, 2.5e-5, 123456789012345680.0, 9007199254740993 / 7, -9223372036854775807 - 1)
