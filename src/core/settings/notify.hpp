#pragma once

namespace cs {

struct NotifySettings {};

}  // namespace cs
