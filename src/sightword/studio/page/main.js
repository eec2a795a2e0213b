// Starts each part of the page.

import { startCamera } from "./camera.js";
import { startChanges } from "./changes.js";
import { startDetecting } from "./detecting.js";
import { $ } from "./dom.js";
import { startDownloads } from "./downloads.js";
import { startDraft } from "./draft.js";
import { startFindings } from "./findings.js";
import { startNaming } from "./naming.js";
import { startObjects } from "./objects.js";
import { startPhotos } from "./photos.js";
import { startStage } from "./stage.js";
import { state, watch } from "./state.js";
import { startSync } from "./sync.js";

// These two go first: they clear the boxes of the last picture before the next is drawn.
startDraft();
startDetecting();

startStage();
startPhotos();
startCamera();
startNaming();
startFindings();
startObjects();
startChanges();
startDownloads();
startSync();

watch(["status"], () => {
  if (!state.status) return;
  $("model-name").textContent = state.status.model;
  $("limit").textContent = `, up to ${state.status.most_bytes / 1e6} MB each`;
});
