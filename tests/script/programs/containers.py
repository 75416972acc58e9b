a = [3, 1]
a.append(2); a.extend("x"); a.insert(-1, 0); a.insert(99, 9); a.remove("x")
print(a, a.pop(), a.pop(0), a.count(2), a.index(0))

a = [2, 3, 1]
b = a.copy(); print(a.sort(reverse=True)); b.reverse(); print(a, b); a.clear(); print(a)

a = list(range(8))
a[1:3] = "x"; a[:0] = [9]; a[::-3] = [7, 7, 7]; a[-1] = 0; del a[2:4]
print(a)

a = [1, 2]
a[:] = a + a; a.extend(a); a[5:2] = [0]
print(a)

a = [1, 2, 3]
a[::2] = [1]  # raises

[].pop()  # raises

[1].remove(2)  # raises

[1]["0"]  # raises

[1][1] = 0  # raises

[1][::0]  # raises

grid = [[0] * 2] * 2
grid[0][0] = 1
print(grid, 2 * (1,), [1] * -1)

a = [1]; a.append(a); d = {}; d["d"] = d
print(a, d, a == a)

print([1, 2] < [1, 3], (1, 2) < (1,), [1] == (1,), [[1]] == [[1.0]], (1, "a") > (0, 5))

t = (1, 2, 1)
print(t.count(1), t.index(1, 1), t[::-1], t + (3,), 2 in t)

(1,)[0] = 2  # raises

[1] + (2,)  # raises

d = {"b": 1, "a": 2}
d["b"] = 3; del d["a"]; d["c"] = 4; d["a"] = 5
print(d, list(d), len(d), "a" in d)

d = {"a": 1}
print(d.get("x"), d.get("x", 0), d.pop("x", None), d.setdefault("a", 9), d.setdefault("b"), d.popitem(), d)

d = {}
d.update({"a": 1}, b=2); d.update([("c", 3)]); d |= {"a": 0}
print(d, d | {"z": 1}, dict.fromkeys("aba", 0))

d = {"a": 1}
keys = d.keys(); d["b"] = 2
print(keys, d.values(), d.items(), len(keys), ("a", 1) in d.items(), 2 in d.values())

print({1: "a", 1.0: "b", True: "c"}, {(1, 2): 3}[1, 2], {None: 0}[None], {"a": 1, "b": 2} == {"b": 2, "a": 1})

print({"a": 1, "b": 2}.keys() - ["a"], {"a": 1}.keys() & {"a", "z"}, {"a": 1}.keys() == {"a"})

{}["missing"]  # raises

{}.pop(1)  # raises

{[1]: 2}  # raises

{}.keys()[0]  # raises

dict([1])  # raises

dict(["abc"])  # raises

d = {}
for i in range(500):
    d[i * 7 % 101] = i
    if i % 3 == 0: d.pop(i * 5 % 101, None)
    if i % 50 == 49: d.popitem()
print(d)

counts = {}
for word in "a b a c b a".split(): counts[word] = counts.get(word, 0) + 1
print(sorted(counts.items(), key=lambda p: (-p[1], p[0])))

groups = {}
for n in range(7): groups.setdefault(n % 3, []).append(n)
print(groups, max(groups, key=lambda k: sum(groups[k])))

rows = [{"n": "b", "p": 2.5}, {"n": "a", "p": 2.5}, {"n": "c", "p": 1}]
rows.sort(key=lambda r: r["p"])
print([r["n"] for r in rows])

a, b = {1, 2, 3}, {3, 4}
print(sorted(a | b), a & b, sorted(a - b), sorted(a ^ b), a > {1}, a <= b, a == {3, 2, 1})

s = {1}
s.add(1); s.update([2], (3,)); s.discard(9); s.remove(2); t = s; s -= {3}; s |= {1}
print(t, s.pop(), s)

s = {1, 2}
print(s.issubset(range(5)), s.issuperset([1]), s.isdisjoint([3]), s.intersection([2]), sorted(s.union([3], [4])))

s = {1, 2, 3}
s.difference_update([1]); s.intersection_update([2, 9]); s.symmetric_difference_update([2, 5])
print(s, s.copy() is s)

set().remove(1)  # raises

{1} | [2]  # raises

{1}[0]  # raises

print(list(dict.fromkeys([3, 1, 3, 2, 1])), len({"a", "a", ("a",)}))

sieve = [True] * 40
for i in range(2, 7): sieve[i * i::i] = [False] * len(sieve[i * i::i])
print([i for i, p in enumerate(sieve) if p][2:])

items = list("abcdefg")
print([items[i:i + 3] for i in range(0, len(items), 3)], items[-99:2], items[5:1:-2])

graph, seen, queue = {1: [2, 3], 2: [4], 3: [4], 4: [1]}, [], [1]
while queue:
    node = queue.pop(0)
    if node not in seen:
        seen.append(node); queue += graph[node]
print(seen)
