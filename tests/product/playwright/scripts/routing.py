## mocking a list, and failing it
import re
names = lambda: page.locator("h3").all_inner_texts()
page.route("**/products.json*", lambda route: route.fulfill(json=[{"name": "Mock", "price": 1}]))
page.goto(base + "/catalog.html")
page.wait_for_selector("li")
print(names())
attempt = "fetch('products.json').then(async r => [r.status, r.headers.get('x-why'), await r.text()], e => e.name)"
page.route(re.compile(r"\.json$"), lambda route: route.abort("connectionrefused"), times=1)
print(page.evaluate(attempt))
def refuse(route):
    route.fulfill(status=418, body="茶", content_type="text/plain; charset=utf-8", headers={"X-Why": "tea"})
page.route("**/*.{json,csv}", refuse)
print(page.evaluate(attempt))
page.unroute("**/*.{json,csv}", refuse)
print(page.evaluate(attempt)[0])
page.unroute_all()
print(len(page.evaluate("fetch('products.json').then(r => r.json())")))
#> ['Mock']
#> TypeError
#> [418, 'tea', '茶']
#> 200
#> 5

## changing the server's answer
def discount(route):
    response = route.fetch()
    products = response.json()
    products[0]["name"] += " (sale)"
    route.fulfill(response=response, json=products)
ctx.route(lambda url: "products" in url, discount)
page.goto(base + "/catalog.html")
page.wait_for_selector("li")
print(page.locator("h3").all_inner_texts())
ctx.unroute_all()
#> ['Lamp (sale)', 'Desk']

## the order of handlers, and what they see
page.goto(base + "/done.html")
def last(route, request):
    print("context", request.method, request.headers["x-step"], request.header_value("X-Extra") or "1", request.post_data_json)
    route.continue_(url=base + "/report.csv", method="GET", post_data="")
def first(route):
    sent = route.request
    print("page", sent.resource_type in ("xhr", "fetch"), sent.is_navigation_request(), sent.post_data, sent.post_data_buffer, sent.url.removeprefix(base))
    route.fallback(headers={**sent.all_headers(), "x-step": "2"}, post_data='{"n": 2}')
page.route("**/api/**", first)
ctx.route("**/api/*", last)
ctx.set_extra_http_headers({"X-Extra": "1"})
print(page.evaluate("""fetch('/api/save', {method: 'POST', body: '{"n":1}'}).then(r => r.text())""").split()[0])
ctx.set_extra_http_headers({})
ctx.unroute("**/api/*")
#> page True False {"n":1} b'{"n":1}' /api/save
#> context POST 2 1 {'n': 2}
#> id,total

## a request that is held until the script lets it go
held = []
page.route("**/products.json*", lambda route: held.append(route))
page.goto(base + "/done.html")
page.evaluate("void fetch('products.json').then(r => r.text()).then(text => document.title = text)")
while not held:
    page.wait_for_timeout(20)
held[0].fulfill(body="let go")
page.wait_for_function("document.title == 'let go'")
print(page.title())
#> let go

## calling the API
response = page.request.get(base + "/products.json", params={"q": "a b"})
print(response.status, response.ok, response.status_text, response.url.removeprefix(base), response.headers["content-type"])
print(response.json()[0], response.body()[:2], response.text()[:2])
response.dispose()
print(ctx.request.post(base + "/report.csv", data={"a": 1}).status, ctx.request.fetch(base + "/none").ok)
print([callable(verb) for verb in [ctx.request.put, ctx.request.patch, ctx.request.delete, ctx.request.head]])
#> 200 True OK /products.json?q=a+b application/json
#> {'name': 'Lamp', 'price': 25} b'[{' [{
#> 200 False
#> [True, True, True, True]

## the storage state
page.goto(base + "/done.html")
page.evaluate("localStorage.setItem('size', '가\"'); document.cookie = 'a=1'")
state = ctx.storage_state()
print([cookie["name"] for cookie in state["cookies"]], [(it["origin"] == base, it["localStorage"]) for it in state["origins"]])
page.evaluate("localStorage.clear()")
#> ['a'] [(True, [{'name': 'size', 'value': '가"'}])]
