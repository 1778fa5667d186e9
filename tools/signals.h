#pragma once

namespace profconv {

// Makes every way of being stopped remove temporary files first, and failed writes into errors.
void handle_signals();

}  // namespace profconv
