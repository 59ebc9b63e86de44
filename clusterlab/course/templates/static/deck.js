// Fits a lesson to the screen. A slide that is too long continues on the next, and what cannot be split is scaled.
const WIDTH = 1180, HEIGHT = 660, SPLIT_BELOW = 0.8, WITH_LEAD_IN = 0.7, ENLARGE_PICTURES = 1.35;

const spills = (box) => [box, ...box.querySelectorAll(".output div, .cell")].some((x) => x.scrollWidth > x.clientWidth + 2);

function shrink(box, columns) {
  const width = (scale) => { box.style.width = `${WIDTH / scale}px`; };
  let scale = 1;
  box.classList.toggle("columns", columns);
  for (width(scale); (box.offsetHeight * scale > HEIGHT || spills(box)) && scale > 0.2; ) width((scale -= 0.02));
  box.style.transform = `scale(${scale})`;
  return (box.dataset.scale = scale);
}

// Long working goes into two columns, where that lets it be shown larger.
function fit(box) {
  const inOne = shrink(box, false);
  return inOne > 0.9 || shrink(box, true) < inOne + 0.05 ? shrink(box, false) : +box.dataset.scale;
}

// A cell of prose becomes a cell for each paragraph, so that a slide can break between them.
function loosen(cell) {
  if (cell.querySelector(".output") || cell.classList.contains("fragment")) return;
  cell.replaceWith(...[...cell.children].map((part) => {
    const piece = cell.cloneNode();
    piece.append(part);
    return piece;
  }));
}

// Keeps as many cells as fit, but never ends a slide on a heading.
function paginate(slide) {
  const box = slide.querySelector(".fit"), rest = [];
  const isHeading = (cell) => cell.firstElementChild?.matches("h1, h2, h3");
  const content = () => [...box.children].filter((cell) => !isHeading(cell));
  const least = () => (content().length === 2 && content()[0].offsetHeight < 130 ? WITH_LEAD_IN : SPLIT_BELOW);
  while (fit(box) < least() && content().length > 1) {
    do rest.unshift(box.removeChild(box.lastElementChild));
    while (isHeading(box.lastElementChild));
  }
  if (!rest.length) return;
  const next = slide.cloneNode();
  next.append(box.cloneNode(), slide.querySelector(".notes").cloneNode(true));
  rest[0].classList.remove("fragment");
  next.firstChild.append(...rest);
  slide.after(next);
  paginate(next);
}

async function present() {
  await Promise.all([document.fonts.ready, ...[...document.images].map((image) => image.decode())]);
  for (const image of document.querySelectorAll(".output > img")) {
    image.style.width = `${image.naturalWidth * Math.min(ENLARGE_PICTURES, 590 / image.naturalHeight)}px`;
  }
  document.querySelectorAll(".cell").forEach(loosen);
  for (const slide of document.querySelectorAll(".slides > section")) {
    slide.style.display = "block";  // reveal.js hides slides, and hidden ones have no height
    paginate(slide);
  }
  let topic = "";
  for (const slide of document.querySelectorAll(".slides > section")) {
    slide.dataset.topic = topic = slide.querySelector(".fit :is(h1, h2)")?.textContent.replace("¶", "") ?? topic;
  }
  document.addEventListener("toggle", (event) => fit(event.target.closest(".fit")), true);
  await Reveal.initialize({
    width: 1280, height: 720, margin: 0, center: false, hash: true, transition: "none",
    controls: false, slideNumber: "c/t", scrollActivationWidth: null, plugins: [RevealNotes],
  });
}

window.MathJax = {
  tex: { inlineMath: [["$", "$"], ["\\(", "\\)"]], processEscapes: true },
  options: { enableMenu: false },
  startup: { pageReady: () => MathJax.startup.defaultPageReady().then(present) },
};
