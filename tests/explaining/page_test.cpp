// Loads --html pages in headless Chromium.
#include <fmt/core.h>
#include <unistd.h>

#include "tests/explaining/support.h"

namespace lanewise {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::StartsWith;

std::vector<std::string> texts(const Json& list) {
  std::vector<std::string> found;
  for (const Json& item : list.items()) found.push_back(item.text());
  return found;
}

class Page : public Explaining {
 protected:
  // `steps` are the body of a JavaScript function; see visit.js.
  ProcessResult browse(const std::string& steps) const {
    edit("page.html", "<title>",
         fmt::format("<script>{}\nfunction visit() {{{}}}</script><title>", read_file("tests/explaining/visit.js"),
                     steps));
    std::vector<std::string> words = {"chromium",
                                      "--headless",
                                      "--disable-gpu",
                                      "--disable-quic",
                                      "--no-first-run",
                                      "--disable-background-networking",
                                      "--disable-component-update",
                                      "--disable-sync",
                                      "--host-resolver-rules=MAP * ~NOTFOUND",
                                      "--window-size=1400,1000",
                                      "--enable-logging=stderr",
                                      "--dump-dom",
                                      "--user-data-dir=" + (folder / "browser").string(),
                                      folder / "page.html"};
    if (geteuid() == 0) words.emplace_back("--no-sandbox");
    return run_process({.arguments = words, .input = ""});
  }

  // The page must load, and the steps run, with nothing on the console.
  Json visit(const std::string& steps) const {
    const ProcessResult browser = browse(steps);
    const size_t message = browser.errors.find("CONSOLE");
    if (message != std::string::npos) throw std::runtime_error(browser.errors.substr(message));
    const size_t start = browser.output.find('{');
    return Json::parse(browser.output.substr(start, browser.output.rfind('}') + 1 - start));
  }
};

TEST_F(Page, LinksALineToItsInstructionsAndKeepsTextAsText) {
  std::filesystem::rename(folder / "exits.yaml", folder / "<b>\"&.yaml");
  lanewise({"run", "<b>\"&.yaml", "--html=page.html", "--json=result.json"});
  const Json seen = visit(R"(
    const seen = { title: [document.title], kernels: texts("#kernel option"), source: texts("#source .text") };
    click(all("#source .rows .row")[5]);
    seen.linked = all("#assembly .linked .text").map((node) => node.firstChild.textContent);
    seen.lanes = texts("#source .chosen .lanes");
    click(all("#assembly .row:not(.linked) .text").find((node) => node.textContent.startsWith("v_cmp")));
    seen.back = texts("#source .chosen .text");
    seen.blocks = all(".drawing").map((drawing) => drawing.textContent.replace(/\s+/g, " "));
    seen.flow = all(".drawing").map((drawing) => drawing.querySelectorAll(".flow").length);
    click(all(".node").find((node) => node.textContent.includes("25% lanes")));
    seen.block = texts("#source .chosen .text");
    seen.backgrounds = [0, 1].map(() => (click(all("#theme")[0]), getComputedStyle(document.body).backgroundColor));
    seen.charts = all("canvas").map((canvas) => canvas.closest("section").id);
    return seen;)");

  EXPECT_EQ(texts(seen["title"])[0], "<b>\"& - Lanewise");
  EXPECT_THAT(texts(seen["kernels"])[0], StartsWith(kAwkwardName));
  EXPECT_THAT(read_file(folder / "exits.cl"), StartsWith(texts(seen["source"])[0] + "\n"));

  std::vector<std::string> of_line;
  for (const Json& instruction : json_in("result.json")["kernels"].items()[0]["profile"]["instructions"].items()) {
    if (instruction["line"].number() == 6) of_line.push_back(instruction["text"].text());
  }
  EXPECT_THAT(of_line, Contains(StartsWith("global_store_dword")));
  EXPECT_EQ(texts(seen["linked"]), of_line);
  EXPECT_THAT(texts(seen["lanes"]), testing::ElementsAre("16.0"));
  EXPECT_THAT(texts(seen["back"])[0], HasSubstr("if (id % 4 == 0)"));

  EXPECT_THAT(texts(seen["blocks"]), testing::Each(HasSubstr("25% lanes")));
  EXPECT_EQ(seen["flow"].items().at(0).number(), 0);
  EXPECT_GT(seen["flow"].items().at(1).number(), 0);
  EXPECT_THAT(texts(seen["block"])[0], HasSubstr("in[id] * 3"));
  EXPECT_NE(texts(seen["backgrounds"])[0], texts(seen["backgrounds"])[1]);
  EXPECT_THAT(texts(seen["charts"]), testing::ElementsAre("pressure", "timeline", "lanes", "roofline"));
}

TEST_F(Page, ShowsWhatExplainFound) {
  lanewise({"explain", "wide.yaml", "--html=page.html"});
  const Json seen = visit(R"(
    const caps = Chart.getChart(all("#caps canvas")[0]).data.datasets[1].data.map((point) => point.x);
    return { caps: caps.join(" "), changes: texts("#changes td") };)");
  EXPECT_THAT(seen["caps"].text(), StartsWith("64 72 80 "));
  EXPECT_THAT(texts(seen["changes"]), Contains(StartsWith("cap VGPRs at 64: 8 waves")));
}

TEST_F(Page, OfTwentyThousandInstructionsFromElsewhereStaysSmall) {
  edit("lanes.s", "s_endpgm",
       ".rept 1000\n.rept 18\nv_mov_b32 v1, 0\n.endr\ns_cmp_eq_u32 0, 1\ns_cbranch_scc1 1f\n1:\n.endr\ns_endpgm");
  lanewise({"run", "lanes.yaml", "--functional", "--html=page.html"});
  const Json seen = visit(R"(
    const view = all("#assembly .rows")[0];
    view.scrollTop = view.scrollHeight;
    view.dispatchEvent(new Event("scroll"));
    click(all("#assembly .rows .row").at(-1));
    return { last: texts("#assembly .chosen .text"), index: +all("#assembly .chosen")[0].dataset.index,
             elements: all("*").length, graph: texts("#graphs h3") };)");
  EXPECT_THAT(texts(seen["last"])[0], StartsWith("s_endpgm"));
  EXPECT_GT(seen["index"].number(), 20'000);
  EXPECT_LT(seen["elements"].number(), 5'000);
  EXPECT_THAT(texts(seen["graph"])[0], StartsWith("Machine code: the busiest stretch, 250 of 1,00"));
}

TEST_F(Page, TheseTestsSeeAnErrorAndARequest) {
  lanewise({"run", "lanes.yaml", "--html=page.html"});
  edit("page.html", "<main>", "<main><img src=elsewhere.png><script>planted()</script>");
  const std::string log = browse("return {};").errors;
  EXPECT_THAT(log, testing::ContainsRegex("CONSOLE[^\n]*planted"));
  EXPECT_THAT(log, testing::ContainsRegex("CONSOLE[^\n]*elsewhere.png"));
}

}  // namespace
}  // namespace lanewise
