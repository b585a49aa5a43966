// A file or pasted text. It stays in this tab, and goes to the service with each question.

import { Refusal, post } from "../api.js";
import { el, fill } from "../dom.js";
import { field, form, icon, notice, problem, verdictBadge } from "../parts.js";
import { go, linkTo } from "../route.js";
import { language, t } from "../words.js";
import { handRow, pagedList, unreadableList } from "./listing.js";

const PAGE_HANDS = 50;
const WORST_FIRST = ["faulty", "undetermined", "unsupported", "clean"];

let upload = null;

export async function uploadView({ session }) {
  const onchange = ({ target }) => target.files.length && take(target.files[0]);
  const pasted = ({ text }) => take(new File([text], t("page.pasted")));
  return [
    el("h1", t("page.upload")),
    upload && (await audited(session).catch(problem)),
    el(
      "div.panel.intake",
      el(
        "label.drop",
        icon("upload"),
        el("b", t("page.drop")),
        el("span.muted", t("page.drop-help", { limit: session.upload_bytes >> 20 })),
        el("input.unseen", { type: "file", onchange }),
      ),
      form(
        ".stack",
        pasted,
        field(t("page.paste"), el("textarea.code", { name: "text", rows: 7, required: true })),
        el("button.primary", t("page.audit")),
      ),
    ),
  ];
}

/** A file may be dropped on any view. */
export function acceptDrops() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    take(...event.dataTransfer.files);
  });
}

export async function askOfUpload(path, fields) {
  if (!upload) throw new Refusal({ reason: "no-upload", message: t("page.upload-gone") });
  // Its bytes are read once, since a client may still be adding hands to the file.
  upload.bytes ??= upload.file.arrayBuffer();
  return post(path, await upload.bytes, { ...fields, name: upload.file.name });
}

function take(file, ...others) {
  upload = { file, others, audits: {} };
  go("/upload");
}

async function audited(session) {
  const { file, others, audits } = upload;
  if (others.length) throw new Error(t("page.one-file"));
  if (file.size > session.upload_bytes) {
    throw new Error(t("page.too-large", { name: file.name, limit: session.upload_bytes >> 20 }));
  }
  const { hands, unreadable } = (audits[language()] ??= await askOfUpload("upload"));
  const groups = WORST_FIRST.map((verdict) => hands.filter((hand) => hand.verdict === verdict));
  const count = (group) =>
    group.length > 0 && el("span", verdictBadge(group[0].verdict), ` ${group.length}`);
  return el(
    "section.audited",
    el("div.tally", el("h2", el("bdi", file.name)), groups.map(count)),
    unreadableList(unreadable),
    hands.length > 0 && [list(groups.flat()), storing(session)],
  );
}

function list(hands) {
  const page = (from) => ({
    hands: hands.slice(from, from + PAGE_HANDS),
    after: from + PAGE_HANDS < hands.length ? from + PAGE_HANDS : null,
  });
  return pagedList(page(0), page, (hand) => handRow(hand, linkTo(`/upload/${hand.id}`)));
}

function storing(session) {
  const status = el("div", { role: "status" }, el("p.muted", t("page.not-stored")));
  async function keep() {
    fill(status, notice(t("page.stored", await askOfUpload("upload/keep"))));
  }
  return form(".storing", keep, status, session.may_keep && el("button", t("page.keep")));
}
