import pytest

from spacy_discsemi import formats


@pytest.fixture
def show(browser, tmp_path):
    """Open a page of the documents. It may raise no error and fetch nothing."""
    page, seen = browser.new_page(), []
    page.on("pageerror", lambda error: seen.append(error))
    page.on("console", lambda message: seen.append(message.text))
    page.on("request", lambda request: request.url.endswith("report.html") or seen.append(request.url))

    def open_page(*docs):
        formats.write(docs, tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_page
    page.close()
    assert seen == []
