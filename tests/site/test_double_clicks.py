import copy
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

from tests.site.installation import Visitor


def test_clicks_that_reach_different_processes_make_one_account(site):
    site.begin_with("migrate")
    site.run("add_user", "owner", "--admin")
    site.env["TAGREC_OPEN_SIGNUP"] = "1"
    addresses = [site.serve().address for _ in range(2)]
    browser = Visitor(addresses[0])
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.fetch("/signup/"))[1]
    form = urlencode({"csrfmiddlewaretoken": token, "username": "ann", "password": "a long password"})

    def click(address):
        clicking = Visitor(address)  # it sees no other click's answer
        for cookie in browser.cookies:
            clicking.cookies.set_cookie(copy.copy(cookie))
        return clicking.fetch("/signup/", form.encode())

    with ThreadPoolExecutor() as pool:
        assert all("Log out" in page for page in pool.map(click, addresses))
    assert site.query("SELECT username FROM survey_user WHERE NOT is_staff") == [("ann",)]
