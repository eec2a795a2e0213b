// Starts each part of the page.

import { startChanges } from "./changes.js";
import { startCollecting } from "./collecting.js";
import { startCounting } from "./counting.js";
import { startDetecting } from "./detecting.js";
import { $, guardClicks } from "./dom.js";
import { startDownloads } from "./downloads.js";
import { startDrafts } from "./drafts.js";
import { startDrawing } from "./drawing.js";
import { startFindings } from "./findings.js";
import { startLive } from "./live.js";
import { startNaming } from "./naming.js";
import { startObjects } from "./objects.js";
import { startOverlay } from "./overlay.js";
import { startPhotos } from "./photos.js";
import { startReasons } from "./reasons.js";
import { startStage } from "./stage.js";
import { state, watch } from "./state.js";
import { startSync } from "./sync.js";
import { startToken } from "./token.js";
import { startViewport } from "./viewport.js";

// These two go first: they lay out a new picture, before anything is drawn over it.
startStage();
startViewport();

startCollecting();
startCounting();
startDrafts();
startLive();
startDetecting();
startOverlay();
startDrawing();
startPhotos();
startNaming();
startFindings();
startReasons();
startObjects();
startChanges();
startDownloads();
startToken();
startSync();
guardClicks();

watch(["status"], () => {
  if (!state.status) return;
  $("model-name").textContent = state.status.model;
  $("limit").textContent = `, up to ${state.status.most_bytes / 1e6} MB each`;
});
