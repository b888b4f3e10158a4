// Tells the user when their browser cannot run the page. docs/browsers.md gives the reasons for the versions.
//
// It is a classic script in ES5, so it runs even in a browser that cannot parse the modules. A page loads it before them.

(function () {
  /** Returns what keeps this browser from running the page, or "". */
  function findProblem() {
    if (!isRecentEnough()) {
      return "This browser is too old for this page, which needs Safari 16 (iOS 16), Chrome 105, Edge 105 or Firefox 114. " +
        "Update the browser, or open the page in another.";
    }
    if (typeof WebAssembly !== "object") {
      return "This page needs WebAssembly, which is turned off in this browser. " +
        "A setting such as Lockdown Mode or enhanced security may be the cause. Make an exception for this site, or open it in another browser.";
    }
    return "";
  }

  /** These are the newest features that the pages need. A browser that has them can also parse the modules. */
  function isRecentEnough() {
    return typeof AbortSignal === "function" && "timeout" in AbortSignal &&
      "roundRect" in CanvasRenderingContext2D.prototype &&
      CSS.supports("container-type", "size");
  }

  var problem = findProblem();
  if (!problem) return;

  var message = document.createElement("p");
  message.setAttribute("role", "alert");
  message.textContent = problem;
  // The page's style sheets may be too new as well.
  message.style.cssText = "max-width: 30em; margin: 20vh auto; padding: 1em; background: #fff; color: #000; font: 18px/1.5 sans-serif";
  // Without their elements the modules stop at once, so they cannot queue a player who could not play.
  document.body.textContent = "";
  document.body.appendChild(message);
})();
