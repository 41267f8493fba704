#include "sim/exec/checks/findings.h"

#include "isa/error.h"
#include "sim/config/check_names.h"

namespace lanewise::exec {

void Findings::report(const Finding& finding) const {
  // Those two would explain the postponed finding. Any other may follow from it.
  const bool stands = !postponed_ || finding.kind == CheckKind::Races || finding.kind == CheckKind::Barriers;
  const Finding& first = stands ? finding : postponed_->finding;
  const WorkGroup& group = *first.wave->group;
  fault("{}: {}; in kernel {}, {} [{}]", group.launch().program().describe(first.pc), first.what,
        group.launch().kernel().name, group.describe(*first.wave, first.lane),
        config::kCheckNames[static_cast<size_t>(first.kind)]);
}

}  // namespace lanewise::exec
