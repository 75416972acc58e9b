def f(a, b=2, *rest, c, d=4, **more): return a, b, rest, c, d, more
print(f(1, c=3), f(1, 2, 3, 4, c=5, z=6))

def f(a, /, b, *, c=0): return a + b + c
print(f(1, b=2), f(*[1, 2], **{"c": 3}))

def f(a, /): pass
f(a=1)  # raises

def f(a): pass
f()  # raises

def f(a): pass
f(1, 2)  # raises

def f(a): pass
f(1, a=2)  # raises

def f(**k): pass
f(a=1, **{"a": 2})  # raises

def f(x, seen=[]):
    seen.append(x)
    return seen
f(1); print(f(2))

def f(n: int, s: str = "a") -> list[str] | None:
    """Doc."""
    return
print(f(1), f.__name__)

def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
print(fib(12))

def even(n): return n == 0 or odd(n - 1)
def odd(n): return n != 0 and even(n - 1)
print(even(10), odd(10))

def f(): return f()
f()  # raises

def counter():
    n = 0
    def step():
        nonlocal n
        n += 1
        return n
    return step
a, b = counter(), counter()
print(a(), a(), b())

n = 0
def bump():
    global n, fresh
    n += 1; fresh = "new"
bump(); bump(); print(n, fresh)

n = 0
def bump(): n += 1
bump()  # raises

x = "global"
def outer():
    x = "outer"
    def inner():
        global x
        return x
    return inner(), (lambda: lambda: x)()()
print(outer())

print([f() for f in [lambda: i for i in range(3)]], [f() for f in [lambda i=i: i for i in range(3)]])

def f():
    def g(): return late
    late = 5
    return g()
print(f())

def f():
    try: return "body"
    finally: print("tidy")
def g():
    try: 1 / 0
    finally: return "finally"
print(f(), g())

def find(rows):
    for row in rows:
        while True:
            if row: return row, len(rows)
            break
print(find([0, 3]), find([]))

def twice(f): return lambda *a, **k: f(f(*a, **k))
print(twice(abs)(-2), (lambda: 1)(), callable(twice), callable(1))

def f(items):
    total = 0
    sums = [total := total + x for x in items]
    return sums, total
print(f([1, 2, 3]))

len = lambda x: "mine"
print(len([]))
del len
print(len([]))

add = [].append
add(1); print(add(2), list(map(str.upper, "ab")), list(map(" x".strip, "x ")))

5()  # raises

def flatten(x): return [z for y in x for z in flatten(y)] if isinstance(x, list) else [x]
print(flatten([1, [2, [3, []]], 4]))

print(1, "a", None, sep="-", end="!\n"); print(); print(*[], sep=None)

print(list(enumerate("ab", start=5)), list(zip("ab", range(9), [0, 1])), list(zip()), list(zip(*[(1, 2), (3, 4)])))

list(zip([1], [], strict=True))  # raises

print(sorted("bAc", key=str.lower), sorted([(1, "b"), (0, "z"), (1, "a")], key=lambda p: p[0], reverse=True))

sorted([1, "a"])  # raises

print(list(reversed("abc")), list(reversed(range(1, 9, 3))), list(reversed({1: 0, 2: 0})), list(reversed((1, 2))))

reversed({1})  # raises

print(min([], default=0), max("a", "bb", "cc", key=len), min({"x": 2, "y": 1}.items(), key=lambda p: p[1]), max(1, True))

max([])  # raises

print(sum([1, 2], 10), sum([[1], [2]], []), sum(x / 2 for x in range(4)), sum([True, True]))

sum(["a"], "")  # raises

print(any([]), all([]), any("a"), all([1, 0]), abs(-2), abs(-0.5), abs(True))

print(round(0.5), round(1.5), round(2.675, 2), round(1250, -2), round(1350, -2), round(12.5, -1), round(5, 2))

print(int(" 42 "), int("-0x1f", 16), int("0b11", 0), int("1_000"), int(-3.9), int("z", 36), int("１２"), int())

int("1.5")  # raises

int(None)  # raises

int(float("nan"))  # raises

print(float("1e3"), float(" -inf"), float("nan"), float("1_0.5"), float(True), float(".5"))

float("1,000")  # raises

print(0.1 + 0.2, 1e16, 1e15, 1e-4, 1e-5, 1.5e300, -0.0, 1 / 3, 5e-324, 9007199254740993 == 9007199254740992.0)

print(divmod(-7, 2), divmod(7.5, -2), 7 % -3, pow(2, 10), pow(3, 100, 7), (255).bit_length(), 2.0.is_integer())

1 % 0  # raises

2.0 ** 5000  # raises

print(bool("0"), bool([]), bool(0.0), bool(range(0)), str(None), list("ab"), tuple([1]), dict([(1, 2)], a=3), set())

print(type(1), type("").__name__, type([]) == list, type(None), type(type(1)), isinstance(True, int), isinstance(1, (str, float)))

isinstance(1, 1)  # raises

it = iter([1, 2, 3])
print(next(it), list(zip(it, it)), next(it, "end"), iter(it) is it)

next(iter([]))  # raises

next([1])  # raises

print(list(map(lambda a, b: a * b, [1, 2], [3, 4, 5])), list(filter(None, [0, 1, "", "a"])), list(filter(str.isdigit, "a1")))

print(ord("가"), chr(128512), hex(-255), bin(5), oct(8), format(5, "03"), getattr("a", "nope", 1), hasattr([], "pop"))

ord("ab")  # raises

r = range(10, 0, -3)
print(r, len(r), r[1], r[::-1], 4 in r, r.index(4), r == range(10, -1, -3), r.step)

range(1, 2, 0)  # raises

range(1.5)  # raises
