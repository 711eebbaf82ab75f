"use strict";
// The page is complete without this script, which adds values on hover and a table that sorts and filters.
// Users' text only ever goes into textContent.

const tip = document.getElementById("tip"), spot = document.getElementById("spot");

// nearestPoint and cellAt take a place in the units of the SVG, and return what is there, if anything.
function nearestPoint(hover, x, y) {
	let found, least = 60 * 60;
	(hover.tips ?? []).forEach((text, i) => {
		const distance = (hover.x[i] - x) ** 2 + (hover.y[i] - y) ** 2;
		if (distance < least) {
			least = distance;
			found = { text, x: hover.x[i], y: hover.y[i] };
		}
	});
	return found;
}

function cellAt(cells, x, y) {
	const [left, top, width, height] = cells.box, each = cells.each;
	const rows = Math.ceil(cells.rows.length / each), columns = Math.ceil(cells.columns.length / each);
	const row = Math.floor((y - top) / height * rows), column = Math.floor((x - left) / width * columns);
	if (row < 0 || row >= rows || column < 0 || column >= columns) return;
	const i = row * columns + column, worst = cells.worst?.[i] ?? 0;
	const from = cells.rows[row * each + Math.floor(worst / each)], to = cells.columns[column * each + worst % each];
	return {
		text: `${cells.from} ${from}, ${cells.to} ${to}\n${cells.texts[cells.values[i]]}`,
		x: left + (column + 0.5) * width / columns, y: top + (row + 0.5) * height / rows,
	};
}

function hideTip() { tip.hidden = spot.hidden = true; }

for (const plot of document.querySelectorAll(".plot")) {
	let hover;
	plot.addEventListener("pointerleave", hideTip);
	plot.addEventListener("pointermove", event => {
		hover ??= JSON.parse(plot.querySelector("script").textContent);
		const svg = plot.querySelector("svg"), box = svg.getBoundingClientRect(), scale = box.width / svg.viewBox.baseVal.width;
		const x = (event.clientX - box.left) / scale, y = (event.clientY - box.top) / scale;
		const found = hover.cells ? cellAt(hover.cells, x, y) : nearestPoint(hover, x, y);
		tip.hidden = spot.hidden = !found;
		if (!found) return;
		const left = box.left + found.x * scale, top = box.top + found.y * scale;
		tip.textContent = found.text;
		spot.style.cssText = `left: ${left}px; top: ${top}px`;
		tip.style.cssText = (left < innerWidth * 0.6 ? `left: ${left + 14}px;` : `right: ${innerWidth - left + 4}px;`) +
			(top < innerHeight * 0.8 ? `top: ${top + 14}px` : `bottom: ${innerHeight - top + 14}px`);
	});
}
addEventListener("scroll", hideTip);

for (const hosts of document.querySelectorAll(".hosts")) {
	const [controls, filter, count, showAll, body] = [".controls", "input", ".controls span", "button", "tbody"].map(s => hosts.querySelector(s));
	const rows = [...body.rows], heads = [...hosts.querySelectorAll("th")];
	let most = rows.filter(row => !row.hidden).length;

	function show() {
		const words = filter.value.toLowerCase().split(/\s+/);
		let matches = 0;
		for (const row of rows) {
			const text = `${row.cells[0].textContent} ${row.cells[1].textContent} ${row.cells[1].title}`.toLowerCase();
			row.hidden = !words.every(word => text.includes(word)) || ++matches > most;
		}
		count.textContent = `${Math.min(matches, most)} of ${rows.length} hosts are shown.`;
		showAll.hidden = matches <= most;
	}

	// The first two columns are text. An empty cell comes last either way.
	function sortBy(column) {
		const sign = heads[column].ariaSort === "ascending" ? -1 : 1, names = new Intl.Collator("en", { numeric: true });
		heads.forEach((head, i) => head.ariaSort = i !== column ? null : sign > 0 ? "ascending" : "descending");
		rows.sort((one, other) => {
			const a = one.cells[column].textContent, b = other.cells[column].textContent;
			return (a === "") - (b === "") || sign * (column < 2 ? names.compare(a, b) : a - b);
		});
		body.replaceChildren();
		for (const row of rows) body.append(row);
		show();
	}

	heads.forEach((head, column) => {
		head.addEventListener("click", () => sortBy(column));
		head.addEventListener("keydown", event => event.key === "Enter" && sortBy(column));
	});
	filter.addEventListener("input", show);
	showAll.addEventListener("click", () => { most = Infinity; show(); });
	controls.hidden = false;
	show();
}

// Paper cannot be unfolded.
let unfolded = [];
addEventListener("beforeprint", () => {
	unfolded = [...document.querySelectorAll("details.printed:not([open])")];
	unfolded.forEach(details => details.open = true);
});
addEventListener("afterprint", () => unfolded.forEach(details => details.open = false));
