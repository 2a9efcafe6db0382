"""The Share and Export dialogs, used as a person would."""

from playwright.sync_api import expect


def button(lab, name):
    return lab.page.get_by_role("button", name=name, exact=True)


def downloaded(lab, name):
    with lab.page.expect_download(timeout=240_000) as download:
        button(lab, name).click()
        status = lab.page.locator("dialog[open] [role=status]").last
        expect(status).not_to_contain_text("…", timeout=240_000)
        assert status.text_content().startswith("Saved"), (status.text_content(), lab.errors)
    return download.value


def link_on_show(lab, containing="#"):
    lab.page.wait_for_function(
        "part => document.querySelector('#share-link input').value.includes(part)", arg=containing
    )
    expect(button(lab, "Copy")).to_be_enabled()
    return lab.page.get_by_label("Link", exact=True).input_value()
