# One fixed script for each task. It gets the instruction, and sees and acts only through episode.py.

MONTHS = "January February March April May June July August September October November December".split()
TEXTBOX = "textbox~@"


# Buttons, links and dialogs


def click_button(query):
    click(named("button", quoted(query)[0]))


def click_link(query):
    click(worded(quoted(query)[0])[0])


def click_dialog(query):
    label = quoted(query)[0]
    click(named("button", "Close" if label == "x" else label))


def odd_or_even(query):
    for odd, number, even in refs(r'"Odd"~@.*\n- text: (-?\d+)\n~@'):
        click(odd if int(number) % 2 else even)
    submit()


# Forms


def enter_text(query):
    words = quoted(query)[0]
    fill(one(TEXTBOX), words.upper() if "upper case" in query else words.lower())
    submit()


def enter_password(query):
    fill_form({field: quoted(query)[0] for field in refs(TEXTBOX)}, submit=named("button", "Submit"))


def login_user_popup(query):
    for field, words in zip(refs(TEXTBOX), quoted(query)):
        # Taking the focus may raise a popup, which disables the form.
        if 'button "Cancel"' in click(field):
            click(named("button", "Cancel"))
        fill(field, words)
    click(named("button", "OK"))


def click_checkboxes(query):
    boxes = view()
    for name in re.match(r"Select (.*) and click", query)[1].split(", "):
        if name != "nothing":
            set_checked(named("checkbox", name, boxes))
    submit()


def click_option(query):
    set_checked(named("radio", query.split()[1]))
    submit()


def choose_list(query):
    select(one("combobox~@"), re.match(r"Select (.*) from the list", query)[1])
    submit()


def click_scroll_list(query):
    wanted = re.match(r"Select (.*) from the scroll", query)[1]
    offered = re.findall(r'option "(.*?)"', view())
    select(one("listbox~@"), [name for name in offered if f", {name}, " in f", {wanted}, "])
    submit()


def radio_and_textbox(query):
    radio, number, box = numbers(query)
    set_checked(refs("radio~@")[radio - 1])
    fill(refs(TEXTBOX)[box - 1], number)
    submit()


def custom_dropdown(query):
    click(worded("▾")[0])
    click(worded(re.match(r"Choose (.*) from", query)[1])[-1])
    click(named("button", quoted(query)[0]))


def multi_layouts(query):
    genre, director, year = re.match(r"Search for (.*) movies directed by (.*) from year (\d+)", query).groups()
    values = {"Genre": genre, "Director": director, "Year": year, "Released": year}
    # Each label lies before or after its field, so the two come in the same order.
    shown = re.sub(r'\(in ".*', "", view())
    labels = re.findall("|".join(values), shown)
    fields = {field: values[label] for field, label in zip(refs(TEXTBOX), labels)}
    fill_form(fields, submit=(refs("button~@") + worded("Submit") + worded("Search"))[0])


def read_table(query):
    shown = view()
    facts = dict(re.findall(r"row: (.*) \| (.*)", shown))
    for label, field in refs(r"text: (.*):\n- textbox~@", shown):
        fill(field, facts[label])
    submit()


def copy_paste(query):
    texts = re.findall(r'textbox \[ref=e\d+\](?: \(in ".*?"\))?: (.*)', view())
    fill(hinted("answer-input"), texts[numbers(query)[0] - 1])
    submit()


def guess_number(query):
    low, high = 0, 9
    while low <= high:
        guess = (low + high) // 2
        fill(one("spinbutton~@"), guess)
        submit()
        shown = view()
        if "higher than" not in shown and "lower than" not in shown:
            return
        low, high = (guess + 1, high) if "higher than" in shown else (low, guess - 1)


def use_spinner(query):
    wanted = numbers(query)[0]
    arrow = hinted(".*up" if wanted > 0 else ".*down")
    for _ in range(abs(wanted)):
        click(arrow)
    submit()


def terminal(query):
    prompt = one(TEXTBOX)
    type_text("ls\n", prompt)
    ending = re.search(r"extension (\.\S+)", query)
    names = re.search(r"\$ ls\n\s*- text: (.*)", view())[1].split()
    type_text(f"rm {next(it for it in names if (it.endswith(ending[1]) if ending else '.' not in it))}\n", prompt)


# Dates and autocomplete


def enter_date(query):
    month, day, year = numbers(query)
    fill(one(TEXTBOX), f"{year}-{month:02}-{day:02}")
    submit()


def enter_time(query):
    hour, minute = numbers(query)
    fill(one(TEXTBOX), f"{hour % 12 + 12 * ('PM' in query):02}:{minute:02}")
    submit()


def pick_date(query):
    month, day, year = numbers(re.search(r"\d+/\d+/\d+", query)[0])
    click(hinted("datepicker"))
    name, shown_year = re.search(f"({'|'.join(MONTHS)}) (\\d+)", view()).groups()
    ahead = 12 * (year - int(shown_year)) + month - 1 - MONTHS.index(name)
    for _ in range(abs(ahead)):
        click(worded("Next" if ahead > 0 else "Prev")[0])
    click(worded(str(day))[0])


def choose_date(query):
    pick_date(query)
    submit()


def complete(field, start, fits):
    fill(field, start)
    click(next(item for item, words in refs("listitem~@: (.*)") if fits(words)))


def use_autocomplete(query):
    start, end = (quoted(query) + [""])[:2]
    complete(one(TEXTBOX), start, lambda words: words.startswith(start) and words.endswith(end))
    submit()


# Tabs, menus and trees


def click_collapsible(query):
    click(one('tab "Section~@'))
    click(one('(?:button|tab) "Submit"~@'))


def link_in_tabs(query):
    for tab in refs("- tab ~@"):
        click(tab)
        links = worded(quoted(query)[0])
        if links:
            return click(links[0])


def click_menu(query):
    *path, last = query.split(" ", 1)[1].split(">")
    for name in path:
        hover(named("menuitem", name))
    click(named("menuitem", last))


def navigate_tree(query):
    while not (found := worded(quoted(query)[0])):
        click(hinted(".*expandable-hitarea.*"))
    click(found[0])


def phone_book(query):
    name, fact = re.match(r"Find (.*) in the contact book and click on their (\w+)", query).groups()
    while f'heading "{name}"' not in view():
        click(named("link", ">"))
    click(one(f"{fact.title()}:~@"))


def search_engine(query):
    fill(one(TEXTBOX), quoted(query)[0])
    click(named("button", "Search"))
    turns, place = divmod(numbers(query)[-1] - 1, 3)
    if turns:
        click(named("link", str(turns + 1)))
    click(refs("link~@")[place])


# Dragging, sliding and scrolling


def list_items():
    return refs("listitem~@: (.*)")


def move_item(query, places, steps):
    name, where = re.match(r"Drag (\S+) (?:to the )?(.*)\.", query).groups()
    items = list_items()
    at = [words for _, words in items].index(name)
    drag(items[at][0], items[places[where] if where in places else at + steps[where.split()[0]]][0])


def drag_items(query):
    places = {f"{nth} position": at for at, nth in enumerate(["1st", "2nd", "3rd", "4th", "5th"])}
    move_item(query, dict(places, top=0, bottom=-1), {"up": -1, "down": 1})


def drag_items_grid(query):
    names = [f"{row} {column}" for row in ["top", "center", "bottom"] for column in ["left", "center", "right"]]
    places = {name: at for at, name in enumerate(names)}
    move_item(query, dict(places, center=4), {"up": -3, "down": 3, "left": -1, "right": 1})


def drag_sort_numbers(query):
    for place in range(len(list_items())):
        rest = list_items()[place:]
        least = min(rest, key=lambda item: int(item[1]))
        if least != rest[0]:
            drag(least[0], rest[0][0])
    submit()


def drag_box(query):
    drag(worded("s")[0], worded("L")[0])
    submit()


def slide(index, wanted):
    handle, value = refs(r'slider-handle.*@.*\n- text: (-?\d+)')[index]
    for _ in range(abs(wanted - int(value))):
        press("ArrowRight" if wanted > int(value) else "ArrowLeft", handle)


def use_sliders(query):
    for index, wanted in enumerate(numbers(query)):
        slide(index, wanted)
    submit()


def slider_and_checkbox(query):
    wanted, box = numbers(query)
    slide(0, wanted)
    set_checked(refs("checkbox~@")[box - 1])
    submit()


def scroll_text(query):
    scroll(one(TEXTBOX), to="bottom" if "bottom" in query else "top")
    submit()


def sign_agreement(query):
    if not quoted(query):
        return click(named("button", "Cancel"))
    name, button = quoted(query)
    terms, field = refs(TEXTBOX)
    scroll(terms, to="bottom")
    fill(field, name)
    click(named("button", button))


# Small applications


def email_inbox(query):
    sender = re.match(r"Find the email by (\S+)", query)[1]
    click(worded(sender)[0])
    if "reply" in query:
        click(worded("Reply")[0])
        fill(hinted("reply-text"), quoted(query)[0])
        click(hinted("send-reply"))
    elif "forward" in query:
        click(worded("Forward")[0])
        fill(hinted("forward-sender"), query.split()[-1][:-1])
        click(hinted("send-forward"))
    else:
        click(hinted("trash" if "trash" in query else "star"))


def posts_by(query):
    """The snapshot from each of the user's posts onward."""
    return re.split(re.search(r" @\w+", query)[0] + r"\b", view())[1:]


def social_media(query):
    action = quoted(query)[0]
    if action in ["Reply", "Retweet", "Like"]:
        return click(hinted(action.lower(), posts_by(query)[0]))
    click(hinted("more", posts_by(query)[0]))
    click(one(f"@: {action.split()[0]}"))


def social_media_some(query):
    count = re.search(r"on (\d+) post", query)
    for post in posts_by(query)[: count and int(count[1])]:
        click(hinted(quoted(query)[0].lower(), post))
    submit()


def order_food(query):
    dishes = refs(r"text: ([^\n\[]+)\n((?:.*img.*\n)*)~@~@")
    if "each item" in query:
        wanted = [more for name, _, _, more in dishes if name in query.split(": ")[1].split(", ")]
    else:
        wanted = [next(more for _, kinds, _, more in dishes if f'"{query.split()[-1]}"' in kinds)] * numbers(query)[0]
    for more in wanted:
        click(more)
    click(one("button~@"))


def book_best(query):
    offers = refs(r'(\d+)h (\d+)m\n.*button "Book.* \$(\d+)"~@')
    by_time = "shortest" in query or "longest" in query
    best = max if "longest" in query or "most" in query else min
    click(best(offers, key=lambda it: 60 * int(it[0]) + int(it[1]) if by_time else int(it[2]))[3])


def book_flight(query):
    for label, place in zip(["From:", "To:"], re.search(r"from: (.*) to: (.*) on ", query).groups()):
        code = f"({place})" if place.isupper() else place
        complete(named("textbox", label), place, lambda words: code in words)
    pick_date(query)
    click(named("button", "Search"))
    book_best(query)


SOLVERS = {
    "click-button": click_button,
    "click-link": click_link,
    "click-dialog-2": click_dialog,
    "odd-or-even": odd_or_even,
    "enter-text-2": enter_text,
    "enter-password": enter_password,
    "login-user-popup": login_user_popup,
    "click-checkboxes-large": click_checkboxes,
    "click-option": click_option,
    "choose-list": choose_list,
    "click-scroll-list": click_scroll_list,
    "form-sequence-2": radio_and_textbox,
    "form-sequence-3": custom_dropdown,
    "multi-layouts": multi_layouts,
    "read-table-2": read_table,
    "copy-paste-2": copy_paste,
    "guess-number": guess_number,
    "use-spinner": use_spinner,
    "terminal": terminal,
    "enter-date": enter_date,
    "enter-time": enter_time,
    "choose-date": choose_date,
    "use-autocomplete": use_autocomplete,
    "click-collapsible": click_collapsible,
    "click-collapsible-2": link_in_tabs,
    "click-tab-2-hard": link_in_tabs,
    "click-menu": click_menu,
    "navigate-tree": navigate_tree,
    "phone-book": phone_book,
    "search-engine": search_engine,
    "drag-items": drag_items,
    "drag-items-grid": drag_items_grid,
    "drag-sort-numbers": drag_sort_numbers,
    "drag-box": drag_box,
    "use-slider": use_sliders,
    "use-slider-2": use_sliders,
    "form-sequence": slider_and_checkbox,
    "scroll-text-2": scroll_text,
    "sign-agreement": sign_agreement,
    "email-inbox": email_inbox,
    "social-media": social_media,
    "social-media-some": social_media_some,
    "order-food": order_food,
    "buy-ticket": book_best,
    "book-flight": book_flight,
}
