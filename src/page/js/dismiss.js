// Finds what closes the banner or dialog in front.

/** The button that closes a banner or modal, declining where it can. */
function dismisser() {
  const overlays = descendants(document).filter((element) => {
    const marked = element.matches(
      "dialog[open], [role$=dialog], [aria-modal=true], [id*=cookie i], [class*=cookie i], [id*=consent i], [class*=consent i]",
    );
    return (
      element !== document.body &&
      (marked ||
        (element.clientWidth > 150 &&
          getComputedStyle(element).position === "fixed" &&
          !element.matches("header, nav"))) &&
      isLegible(element)
    );
  });
  const modal = openModal();
  const scopes = modal
    ? [modal]
    : window === top || !/cookie|consent|쿠키/i.test(textOf(document.body))
      ? overlays.reverse()
      : [...overlays, document.body];
  const wordings = [
    /^(reject|decline|refuse|deny|disagree)\b|\b(necessary|essential|required)( cookies)? only|only (necessary|essential|required)/i,
    /without accepting|ablehnen|refuser|rechazar|거부|거절/i,
    /^(close|dismiss|cancel|no,? thanks|not now|maybe later|later|skip|[×✕✖x]$)|닫기|취소|나중에|schließen|fermer|cerrar/i,
  ];
  for (const scope of scopes) {
    // Agreeing closes a cookie notice. In any other dialog, "OK" may be the answer to "Delete?".
    const agreeing = /cookie|consent|쿠키/i.test(textOf(scope))
      ? [/^(accept|agree|allow|got it|ok|okay|i (agree|accept|understand))\b|동의|확인/i]
      : [/^got it/i];
    const buttons = descendants(scope).filter(
      (inner) =>
        (/^(button|link)$/.test(roleOf(inner)) || listening.has(inner)) &&
        isVisible(inner) &&
        !isDisabled(inner),
    );
    for (const wording of [...wordings, ...agreeing]) {
      const button = buttons.find((each) =>
        wording.test(labelOf(each) || (hintOf(each) ?? "").replace(/.*close.*/i, "close")),
      );
      if (button)
        return {
          overlay: scope === document.body ? null : shownId(scope),
          button: shownId(button),
        };
    }
  }
  return modal && { overlay: shownId(modal), button: null };
}
