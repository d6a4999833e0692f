#pragma once

namespace cs {

struct VisualSettings {};

}  // namespace cs
