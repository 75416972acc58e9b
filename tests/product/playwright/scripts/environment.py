## media, position, permissions and going offline
page.goto(base + "/done.html")
page.emulate_media(color_scheme="dark", media="print")
print(page.evaluate("matchMedia('print and (prefers-color-scheme: dark)').matches"))
page.emulate_media(color_scheme="light", media="screen")
state = "navigator.permissions.query({name: 'geolocation'}).then(it => it.state)"
ctx.grant_permissions(["geolocation"])
ctx.set_geolocation({"latitude": 37.5, "longitude": 127})
print(page.evaluate(state))
print(page.evaluate("new Promise(say => navigator.geolocation.getCurrentPosition(at => say(at.coords.latitude)))"))
ctx.set_geolocation(None)
ctx.clear_permissions()
print(page.evaluate(state) == "granted")
ctx.set_offline(True)
print(page.evaluate("fetch('products.json').then(() => 'up', () => 'down')"))
ctx.set_offline(False)
#> True
#> granted
#> 37.5
#> False
#> down

## scripts that run before the page's
ctx.add_init_script("window.order = ['context']")
page.add_init_script("window.order.push('page')")
page.goto(base + "/done.html")
print(page.evaluate("window.order"))
#> ['context', 'page']
