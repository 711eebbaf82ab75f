// inspect uses a report as a reader would, and returns a line for each thing that it saw.
function inspect(page) {
	const doc = page.document, lines = [], all = selector => [...doc.querySelectorAll(selector)];
	const say = (what, text) => lines.push(`${what}: ${text}`);
	const injected = () => say("injected", all("#x, script:not([type])").length - 1);
	say("title", doc.title);
	injected();
	say("fetched", page.performance.getEntriesByType("resource").length);
	say("rasters", all("img").filter(image => image.naturalWidth > 0).length);

	const top = () => doc.querySelector(".hosts tbody tr:not([hidden]) td").textContent;
	const state = () => `${doc.querySelector(".controls span").textContent} ${top()}`;
	const sort = name => all(".hosts th").find(head => head.textContent.startsWith(name)).click();
	const filter = text => {
		doc.querySelector("input").value = text;
		doc.querySelector("input").dispatchEvent(new page.Event("input"));
	};
	say("first", state());
	sort("Memory bandwidth");
	say("by memory bandwidth", top());
	sort("Host");
	sort("Host");
	say("by host, descending", top());
	filter("BAD link");
	say("filtered", state());
	filter("kernel3");
	say("by cause", state());
	filter("");
	doc.querySelector("button").click();
	say("all", state());

	// place gets the plot's figures, and returns a place in the units of its SVG.
	const hover = (title, place) => {
		const plot = all(".plot").find(plot => plot.ariaLabel === title), svg = plot.querySelector("svg"), box = svg.getBoundingClientRect();
		const [x, y] = place(JSON.parse(plot.querySelector("script").textContent)).map(v => v * box.width / svg.viewBox.baseVal.width);
		plot.dispatchEvent(new page.PointerEvent("pointermove", { clientX: box.left + x, clientY: box.top + y }));
		return doc.getElementById("tip").textContent.replaceAll("\n", " | ");
	};
	say("point", hover("Memory bandwidth", h => [h.x[0] + 4, h.y[0] - 4]));
	say("cell", hover("Link bandwidth of every pair", ({ cells: { box: [left, top, width, height] } }) => [left + width * 299 / 300, top + height * 3 / 300]));
	injected();

	const folded = () => all("details.printed:not([open])").length;
	page.dispatchEvent(new page.Event("beforeprint"));
	const printing = folded();
	page.dispatchEvent(new page.Event("afterprint"));
	say("unfolded", `${printing} then ${folded()}`);
	page.console.error("the test's own probe");
	return lines.join("\n");
}
