from playwright.sync_api import expect


def test_an_expression_is_followed_as_it_is_typed_and_opens_as_mlir(open_tab):
    tab = open_tab()
    tab.click("Python")
    expect(tab["#editor-mlir"]).to_be_hidden()
    tab.paste("torch.empty(2, 3).T.view(6)", "code")
    expect(tab["#step-2 .badge"]).to_have_text("error")
    expect(tab["#step-2 svg"]).to_contain_text("run 2 of 3")
    tab.paste("torch.empty(2, 3).T.reshape(6)", "code")
    expect(tab["#outcome"]).to_contain_text("copies 6 elements")
    expect(open_tab(tab.copied_link())["#outcome"]).to_contain_text("copies 6 elements")
    tab.click("Show the MLIR")
    assert "memref.transpose" in tab.text()
    tab.click("Undo")
    expect(tab["#step-2 .badge"]).to_have_text("copy")


def test_a_pack_is_built_and_sliced(open_tab):
    tab = open_tab()
    tab.click("Remove op 2")
    tab.click("Remove op 1")
    tab.fill("[name='source.shape']", "10x4")
    tab.click("+ pack")
    tab.fill("[name='ops.0.inner_tiles']", "4")
    expect(tab["#op-1 code"]).to_have_text("tensor<3x4x4xf32>")
    tab.click("+ extract_slice")
    tab.fill("[name='ops.1.sizes']", "2, 4, 4")
    expect(tab["#results"]).to_contain_text("bubble-slice-above-pack")
