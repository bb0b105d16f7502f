import { useEffect } from "react";
import { answer, api } from "../api/client";
import { setParams } from "../app/location";
import { BoxIndex } from "../canvas/BoxIndex";
import { camera } from "../canvas/camera";
import { freePlace } from "../canvas/placing";
import { sceneOf } from "../canvas/scene";
import { card } from "../canvas/shape";
import { change } from "../flow/edits";
import type { FlowModel } from "../flow/model";
import { onFlow, useModel } from "../flow/open";
import { closeDrawer, reveal, useGroup } from "../flow/view";
import { announce } from "../ui/toasts";
import { isBlank } from "../workbench/opening";
import { type Destination, ImportForm } from "./ImportForm";
import { holdFile, showReports } from "./incoming";
import { useDroppedFile } from "./useDroppedFile";
import { t } from "./words";

/** A blank flow becomes the file. Any other gets it as a group. */
function destination(model: FlowModel, parent: string): Destination {
  const [whole, params] = [isBlank(model), onFlow(model.id)];
  const placeFor = () => freePlace(new BoxIndex(sceneOf(model, parent).nodes.values()), { ...card, ...camera.spot() });
  return {
    outcome: whole ? t("asWhole") : t("asGroup", { group: model.nameOf(parent) }),
    nameLabel: whole ? undefined : t("groupName"),
    preview(upload) {
      const body = { ...upload, parent, whole, revision: model.revision, dryRun: true };
      return answer(api.POST("/flows/{flow}/nifi/import", { params, body }));
    },
    async make(upload) {
      const comment = t("comment", { name: upload.file || t("pastedText") });
      const body = { ...upload, parent, whole, comment, at: whole ? undefined : placeFor() };
      const made = await change(
        (terms) => answer(api.POST("/flows/{flow}/nifi/import", { params, body: { ...body, ...terms } })),
        { touches: [] },
      );
      if (!made) return;
      showReports();
      announce(comment);
      // The drawing is hidden until the drawer has shrunk.
      requestAnimationFrame(() => {
        if (whole) camera.fit();
        else reveal(made.report.group);
        camera.focus();
      });
    },
    cancel() {
      closeDrawer();
      setParams({ nifi: undefined });
    },
  };
}

export function ImportHere() {
  useDroppedFile(holdFile, true);
  useEffect(() => () => holdFile(undefined), []);
  return <ImportForm to={destination(useModel(), useGroup())} />;
}
