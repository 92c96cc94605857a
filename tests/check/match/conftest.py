import pytest

SERVICE = {
    "pyproject.toml": """
        [project]
        name = "depot"
        dependencies = ["fastapi", "sqlalchemy"]
    """,
    "depot/__init__.py": "",
    "depot/main.py": """
        from fastapi import FastAPI
        from depot.routes import parcels

        app = FastAPI()
        app.include_router(parcels.router, prefix="/api")
    """,
    "depot/routes/__init__.py": "",
    "depot/routes/parcels.py": """
        from fastapi import APIRouter
        from depot.services.courier import CourierService
        from depot.services.ledger import LedgerManager
        from depot.services.parcel_service import ParcelService
        from depot.services.tariffs import quote_postage

        router = APIRouter(prefix="/parcels")
        parcels, courier = ParcelService(), CourierService()

        @router.get("/")
        def list_parcels(ledger: LedgerManager = None):
            return parcels.find_parcels(), courier

        @router.get("/{id}/postage")
        def postage(id: int):
            return quote_postage(parcels.weight_of(id))

        @router.get("/{id}/tracking")
        def tracking(id: int):
            return parcels.tracking_for(id)

        @router.post("/{id}/refund")
        def refund(id: int, body: dict):
            if body.express:
                return {"state": "refunded", "reference": "r-1", "id": id}
            return {"state": "queued", "reference": "r-2", "id": id}

        @router.get("/summary")
        def summary():
            return {"parcels": 12, "late": 3}
    """,
    "depot/routes/drivers.py": """
        from fastapi import APIRouter

        router = APIRouter()

        @router.get("/drivers")
        def drivers():
            return sorted(open("drivers.txt"))
    """,
    "depot/services/__init__.py": "from depot.services.customs import CustomsDeclarer\n",
    "depot/services/parcel_service.py": """
        import sqlalchemy

        class ParcelService:
            def find_parcels(self):
                return sqlalchemy.select("parcels")

            def weight_of(self, id):
                return sqlalchemy.select("weight").where(id)

            def tracking_for(self, id):
                raise NotImplementedError

            def archive_parcel(self, id):
                return sqlalchemy.delete(id)

            def restore_parcel(self, id):
                return sqlalchemy.insert(id)
    """,
    "depot/services/tariffs.py": """
        def quote_postage(weight):
            surcharge = 2 if weight > 10 else 0
            return weight * 3 + surcharge
    """,
    "depot/services/customs.py": """
        class CustomsDeclarer:
            def declare_goods(self, goods):
                return [item.tariff_code for item in goods]
    """,
    "depot/services/courier.py": """
        class CourierService:
            def book_pickup(self, day):
                return self.calendar.reserve(day)

            def cancel_pickup(self, day):
                return self.calendar.release(day)
    """,
    "depot/services/ledger.py": """
        class LedgerManager:
            def find_parcels(self):
                return self.rows.values()
    """,
}

SCREEN = {
    "package.json": '{"dependencies": {"react": "19"}, "scripts": {"start": "x"}}',
    "index.html": '<script type="module" src="/src/main.tsx"></script>',
    "src/main.tsx": """
        import { createRoot } from "react-dom/client";
        import { RecipeList, Settings } from "./components";
        createRoot(document.body).render(<><RecipeList /><Settings /></>);
    """,
    "src/components/index.ts": """
        export * from "./RecipeList";
        export * from "./Settings";
        export { PantryForm } from "./PantryForm";
    """,
    "src/components/RecipeList.tsx": """
        import { useState } from "react";
        import { showToast } from "../toast";

        // 食谱列表：按名称搜索
        export function RecipeList() {
          const [search, setSearch] = useState("");
          const deleteRecipe = (id) => window.confirm("Delete this recipe?") && showToast(id);
          return <input value={search} onChange={setSearch} onDoubleClick={deleteRecipe} />;
        }
    """,
    "src/components/Settings.tsx": """
        export function Settings() {
          return <p>Options for units will go here.</p>;
        }
    """,
    "src/components/PantryForm.tsx": """
        // 库存表单：登记食材数量
        export function PantryForm({ save }) {
          return <form onSubmit={() => save("ingredient", "quantity")} />;
        }
    """,
    "src/components/DeleteConfirmDialog.tsx": """
        export function DeleteConfirmDialog({ recipe, onDelete }) {
          return <dialog onClose={() => onDelete(recipe)}>Confirm</dialog>;
        }
    """,
    "src/toast.ts": "export const showToast = (text) => setTimeout(() => alert(text), 10);\n",
    "reports/index.html": "<p>src/components/PantryForm.tsx: nutrition chart, 0% covered</p>",
    "lint-report.json": '{"nutrition": "chart", "barcode": "scanner"}',
}


@pytest.fixture
def service(project):
    return project.write(SERVICE)


@pytest.fixture
def screen(project):
    return project.write(SCREEN)
