// Controls that hold a number and are moved by keys: ARIA sliders, ratings and spin buttons.

/** @param {Element} element */
function isStepper(element) {
  return (
    /^(slider|spinbutton)$/.test(roleOf(element)) &&
    !drawnInside(element).filter(isTextField).some(isOnShow)
  );
}

/**
 * The number that a stepper holds. One that still holds `before` gets a frame to catch up.
 * @param {number} id
 * @param {number | null} before
 */
async function readStepper(id, before) {
  const stepper = actedOn(id);
  /** @param {string} name */
  const number = (name) => parseFloat(stepper.getAttribute(`aria-value${name}`) ?? "");
  if (number("now") === before) await nextFrame();
  const [now, min, max] = ["now", "min", "max"].map(number);
  const isUpright = roleOf(stepper) === "spinbutton" || stepper.ariaOrientation === "vertical";
  return { now, min, max, isUpright };
}
