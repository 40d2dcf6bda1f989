/** Addresses within a page. The page shows whatever its address says, so Back, reloads and links all work alike. */

let render = () => {};
const here = () => location.pathname + location.search + location.hash;

/** Show the current address now and whenever it changes. @param {() => void} show */
export function startRouter(show) {
  addEventListener("popstate", (render = show));
  show();
}

/** @param {string} address */
export function go(address) {
  if (address !== here()) history.pushState({ from: here() }, "", address);
  render();
}

/** Go to an address that takes the current one's place in the history. @param {string} address */
export function replace(address) {
  history.replaceState(history.state, "", address);
  render();
}

/** Leave the current address for this one, without making the history longer. @param {string} address */
export function returnTo(address) {
  if (history.state?.from === address) history.back();
  else replace(address);
}
