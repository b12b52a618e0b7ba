// Make part of the page match a newer copy of it, without disturbing the user's focus or typing.

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (fresh.hasAttribute("data-kept")) return;
  const { value, checked } = fresh;
  const staysOpen = old.matches("details[open]");
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value: text } of fresh.attributes) {
    if (old.getAttribute(name) !== text) old.setAttribute(name, text);
  }
  if (staysOpen) old.open = true;
  if (!old.matches("textarea")) morphChildren(old, fresh);
  const isBeingTyped = old === document.activeElement && !old.matches("select, [type=checkbox]");
  if (old.matches("input, textarea, select") && !isBeingTyped) {
    Object.assign(old, old.type === "checkbox" ? { checked } : { value });
  }
}

function morphChildren(old, fresh) {
  const unused = [...old.childNodes];
  const pairs = [...fresh.childNodes].map((node) => {
    const at = unused.findIndex((own) => own.nodeName === node.nodeName && own.id === node.id);
    return [at < 0 ? node : unused.splice(at, 1)[0], node];
  });
  for (const node of unused) node.remove();
  let next = old.firstChild;
  for (const [own, node] of pairs) {
    // Moving an element takes its focus away, so the others move around it.
    while (next !== own && own.contains(document.activeElement)) {
      const passed = next;
      next = next.nextSibling;
      passed.remove();
    }
    if (own === next) next = next.nextSibling;
    else old.insertBefore(own, next);
    if (own !== node) morph(own, node);
  }
}
