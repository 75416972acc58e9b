print('a' "b" '''c
d''', r"\n\"", "\x41\u00e9\U0001F600\101\t|\q", 'a\
b', u"u")

print(["it's", 'say "x"', "both ' \"", "\\", "\0\x7f\x85\xa0\u200b", "é가😀", "e\u0301", "\u2028"])

s = "é가😀" * 30 + "end"
print(len(s), s[64], s[-4], s[31:35], s[::-40], s.find("end"), s.index("😀", 70), s.rfind("é"))

"abc"[3]  # raises

"abc"[0] = "x"  # raises

print(" a b\xa0".strip(), "xxaxx".lstrip("x"), "a.html".rstrip("lmth."), "a.html".removesuffix(".html"))

print(" a  b ".split(), "a,,b".split(","), "a b c".split(maxsplit=1), "a/b/c".rsplit("/", 1), "".split(), "".split(","))

"a".split("")  # raises

print("a\nb\r\nc\rd\u2028\n".splitlines(), "a\nb".splitlines(True), "k=v=w".partition("="), "k".rpartition("="))

print(", ".join(str(n) for n in range(3)), "".join([]), "-".join("abc"), "|".join({"a": 1}))

",".join([1])  # raises

print("aaa".replace("a", "b", 2), "ab".replace("", "-"), "banana".count("an"), "ab".count(""))

print("they're o'neil x2y".title(), "hELLO wORLD".capitalize(), "Straße".upper(), "Straße".casefold(), "ΟΔΟΣ".lower())

print("a.png".endswith((".jpg", ".png")), "abc".startswith("b", 1), "abc".find("z"), "" in "a", "B" < "a")

"abc".index("z")  # raises

1 in "a"  # raises

print("a".center(4, "*"), "ab".center(5), "a".ljust(3) + "|", "a".rjust(3, "."), "-5".zfill(4))

for s in ("12", "1.2", "", "a1", "가", " \t", "AB1", "²", "_x"): print(s.isdigit(), s.isdecimal(), s.isalpha(), s.isalnum(), s.isspace(), s.isupper(), s.isascii(), s.isidentifier())

print("a-b,c".translate(str.maketrans("-", "_", ",")), "ab".translate(str.maketrans({"a": "xx", "b": None})))

x, w = 3.14159, 8
print(f"{x:.2f} {x:{w}.{1 + 2}} {x!r:>9} {{x}} {w=} {w = :03} {'a'!r} {w != 1} {w, w}")

d = {"k": [1, 2]}
print(f"{d['k'][-1]} {d} {[n * 2 for n in d['k']]} {(lambda: 1)()} {'y' if d else 'n'} {d['k'][:1]}", rf"\d{1}" f"{2}" "{3}")

print(f"{1234567.891:,.2f} {0.256:.1%} {255:#06x} {5:+} {-5:=6} {1e6:g} {12345.678:.2e} {True:>5} {True} {'é'!a} {65:c}")

print(f"""{1 +
2} "q" {"가":*^5}""")

f"{'a':d}"  # raises

f"{None:>5}"  # raises

f"{1:.2}"  # raises

f"{}"  # raises

print("{} {}".format(1, "a"), "{1}{0}{1}".format("a", "b"), "{n:>{w}} {{}}".format(n=1, w=4), "{0[k]} {1[0]!r}".format({"k": 1}, "x"), "{a}".format_map({"a": 1}))

"{} {}".format(1)  # raises

"{name}".format()  # raises

"{".format()  # raises

print("%s is %d%% of %5.1f" % ("a", 5.9, 2), "%(k)s" % {"k": 1}, "%r" % "a", "%s" % [1], "%-4s|%04d|%x" % ("a", -5, 255), "%*d" % (4, 1), "%c" % 65)

"%s %s" % (1,)  # raises

"%s" % (1, 2)  # raises

"%d" % "1"  # raises

b = "é\n'".encode()
print(b, len(b), b[0], b[:2].decode(), b.hex(), list(b), b + b"\x00", b"a" in b"cat", str(b, "utf-8"), bytes([65]) == b"A")

print("aé".encode("ascii", "ignore"), "é".encode("latin-1"), b"a\xff".decode(errors="replace"))

b"\xff".decode()  # raises

"é".encode("ascii")  # raises

prices = ["$1,299.00", " €5.50 ", "n/a"]
for p in prices:
    try: print(float(p.strip().lstrip("$€").replace(",", "")))
    except ValueError as e: print(e)

for name, n in [("tea", 3), ("coffee", 1200)]: print(f"{name:<8}|{n:>7,}|" + "#" * (n % 7))
