# The steps that are timed. novi-browser and Playwright run this same text, given `page` and `url`.
import json
import time


def median_ms(count, step):
    times = []
    for number in range(count):
        start = time.perf_counter()
        step(number)
        times.append((time.perf_counter() - start) * 1000)
    return sorted(times)[count // 2]


def click_button(number):
    page.get_by_role("button", name="Add one").click()


def click_in_turn(number):
    page.get_by_role("button", name=["Take one", "Add one"][number % 2]).click()


def fill_field(number):
    page.get_by_label(f"Field {number}.").fill(f"Value {number}")


def read_item(number):
    assert page.locator(f"#item{number}").inner_text() == f"Item {number}"


def go_to_page(number):
    page.goto(f"{url}?visit={number}")


page.goto(url)
figures = [median_ms(40, click_button), median_ms(40, click_in_turn)]
figures += [median_ms(30, fill_field), median_ms(200, read_item)]
assert page.evaluate("[count.textContent, document.forms[0].elements[29].value]") == ["40", "Value 29"]
figures.append(median_ms(15, go_to_page))
assert page.evaluate("location.search") == "?visit=14"
print(json.dumps(figures))
