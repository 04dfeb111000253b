#include "arena.h"

#include <iostream>

struct Commas : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  std::string do_grouping() const override { return "\3"; }
};

int main() {
  std::locale::global(std::locale(std::locale::classic(), new Commas));  // which writes 0,75
  arena::frame();
  std::cout << std::boolalpha << "active=" << arena::active << ' ' << arena::addr << ' ' << arena::index << ' ' << arena::bots << ' '
            << arena::inputRate << std::endl;
  arena::waiting();
  arena::joined("café\n7 finished", 1);
  arena::input(12, 1);
  arena::ticked(9007199254740993, 12, 0.75, 1);
  arena::ticked({}, 0);
  arena::ticked();
  arena::record("login", 41.25);
  arena::count("kills");
  std::string euros;
  while (euros.size() < 150000) euros += "€";
  arena::fail(euros);
  arena::refused("full");
  arena::finished(1);
}
