// xterm.js styles itself through <style> elements and style attributes, both of which our content
// security policy forbids. The policy allows the CSS object model, so they are sent that way.

function adoptedStyleElement(placeholder: HTMLElement): HTMLElement {
  const sheet = new CSSStyleSheet();
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  return Object.defineProperty(placeholder, "textContent", {
    set: (text: string): void => sheet.replaceSync(text),
  });
}

export function routeStylesThroughObjectModel(): void {
  const createElement = document.createElement.bind(document);
  document.createElement = (tag: string): HTMLElement =>
    tag === "style" ? adoptedStyleElement(createElement("template")) : createElement(tag);

  HTMLElement.prototype.setAttribute = function (name: string, value: string): void {
    if (name === "style") {
      this.style.cssText = value;
    } else {
      Element.prototype.setAttribute.call(this, name, value);
    }
  };
}
