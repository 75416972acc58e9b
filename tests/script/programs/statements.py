a = b = [1]; a.append(2); print(a, b, a is b)

a, b = 1, 2
a, b = b, a + b
print(a, b)

first, *middle, last = range(5)
print(first, middle, last)

(a, b), [c, *d] = "xy", (1,)
print(a, b, c, d)

a, b = 1, 2, 3  # raises

a, *b, c = [1]  # raises

a, b = None  # raises

x = 7
x += 1; x -= 2; x *= 5; x //= 4; x **= 2; x %= 10; x <<= 3; x >>= 1; x |= 1; x &= 29; x ^= 6; x /= 2
print(x)

a = [1]; b = a
a += (2, 3); a *= 2
a = a + [0]
print(a, b)

s = "a" * 2; t = s
s += "b"; u = s; s += s; s = s + "c"
print(s, t, u)

d = {"k": "a" * 2}; kept = d["k"]
d["k"] += "b"; d["k"] += "c"
print(d, kept)

t = ("a" * 2,)
t[0] += "b"  # raises

count: int = 3
names: list[str]
print(count)

for n in (-1, 0, 1):
    if n < 0:
        print("low")
    elif n == 0:
        print("zero")
    else:
        print("high")

for i in range(9):
    if i % 2: continue
    if i > 5: break
    print(i)
else:
    print("never")

for i in []:
    pass
else:
    print("empty")

n = 3
while n:
    n -= 1
else:
    print("done", n)

for a in range(3):
    for b in range(2):
        if a == 1: break
    else:
        continue
    print(a, b)
    break

items = [1, 2]
for x in items:
    if x < 4: items.append(x + 2)
print(items)

d = {1: 1}
for k in d:
    d[k + 1] = 0  # raises

for i, (k, v) in enumerate({"a": 1, "b": 2}.items(), 1): print(i, k, v)

x = 1
del x
x  # raises

a, d = [0, 1, 2, 3, 4, 5], {1: 2, 3: 4}
del a[0], d[1], a[::2]
print(a, d)

assert 1 < 2, "fine"
assert [], "empty"  # raises

total = 1 + \
    2  # a comment
print(total, [
    1,  # one
    2,
])

stack = [1, 2, 3]
while (n := len(stack)) > 1: print(n, stack.pop())

print([y for x in range(5) if (y := x * x) > 3], y)

print(1 < 2 < 3, 1 < 3 < 2, 1 == 1.0 == True, 2 > 1 != 0, None is not None)

def noisy(x): print(x); return x
print(noisy(1) < noisy(0) < noisy(5), noisy(0) and noisy(9), noisy("") or noisy("b"))

print(-2 ** 2, 2 ** -1, 2 ** 3 ** 2, not 1 == 2, 1 | 2 ^ 3 & 4 << 1, -7 // 2, 7 - 2 - 1, +True)

print("a" if 0 else "b" if 0 else "c", (1,), (), 1_000, 0xFF, 0o17, 0b11, 1e3, .5, 5., 1_0.0e-1)

x = 1, 2,
print(x, [*x, *"ab"], {**{"a": 1}, "b": 2, **{"a": 3}}, (*x,), {*[1]})

if __name__ == "__main__": print("main"); print("again")

이름 = "값"; café_2 = 1
print(이름, café_2)

print([(x, y) for x in range(3) for y in range(x) if x + y != 2 if y < 5])

x = [1, 2]
print([x for x in x], x, {x: x * 2 for x in x}, {x % 1 for x in x})

print([[r * c for c in range(3)] for r in range(2)])

g = (print("made", x) or x for x in range(3))
print("before"); print(next(g)); print(list(g), list(g))

print(any(print(x) or x > 0 for x in range(9)), next((x for x in [] if x), "none"))

[i for i in range(2)]
i  # raises

g = (x for x in 5)  # raises

try:
    1 / 0
except (KeyError, ArithmeticError) as e:
    print(type(e).__name__, e, repr(e), e.args)

try:
    print("body")
except Exception:
    print("no")
else:
    print("else")
finally:
    print("finally")

try:
    {}["k"]
except IndexError:
    print("no")
finally:
    print("tidy")  # raises

try:
    try: int("x")
    except ValueError:
        print("inner")
        raise
except Exception as e:
    print(e)

try:
    [][0]
except LookupError as e:
    raise RuntimeError("wrapped") from e  # raises

try:
    raise ValueError
except ValueError as e:
    print(repr(e), str(e) == "")
e  # raises

for i in range(3):
    try:
        if i == 0: continue
        break
    finally:
        print("left", i)

raise "text"  # raises

raise  # raises

e = KeyError("a")
print(e, Exception(1, 2), isinstance(e, LookupError), type(e) is KeyError, e.__class__.__name__)

try:
    raise SystemExit(1)
except Exception:
    print("no")  # raises

for bad in (lambda: None.x, lambda: "a" + 1, lambda: len(1), lambda: [][1], lambda: 1 < "a", lambda: None[0], lambda: float("x")):
    try: bad()
    except Exception as e: print(type(e).__name__, e)

try:
    pass
except ValueError:
    print("no")
else:
    raise ValueError("from else")  # raises

with 5: pass  # raises

1 +  # raises

f(a=1, 2)  # raises

break  # raises

x = 012  # raises

def f(a=1, b): pass  # raises

1 = x  # raises

def each(a, b):
    c = d = e = a
    c += b
    d -= b * 2
    e *= b
    return a + b, a - b, a * b, a & b, a | b, a ^ b, a < b, a <= b, a == b, a != b + 1, a > b - a, a >= b, c, d, e
def divided(a, b):
    c = d = e = a
    c //= b
    d %= b
    e /= b
    return a // b, a % b, a / b, a ** b, a >> b, a << b, c, d, e
for a in (-7, 0, 7, True):
    for b in (-2, 0, 3, False):
        print(each(a, b), a + b * a - 1, [a % 2 == b for _ in "x"])
        try:
            print(divided(a, b))
        except (ZeroDivisionError, ValueError) as error:
            print(type(error).__name__)

n = 1
def bump():
    global n
    n = 10
    return 5
n += bump()
print(n, n + bump() + n, n < bump() + n)
n = 2
n += 0.5
print(n + 1, n < 3)
